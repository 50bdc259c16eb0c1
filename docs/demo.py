"""Tune a threshold on the breast cancer data, and compare it with the cut at 0.5."""

from sklearn.datasets import load_breast_cancer
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split

from roc_tuner import ThresholdTunedClassifier

data = load_breast_cancer()
X, y = data.data, data.target_names[data.target]
X_train, X_test, y_train, y_test = train_test_split(
    X, y, test_size=0.5, stratify=y, random_state=0
)
clf = ThresholdTunedClassifier(pos_label="malignant").fit(X_train, y_train)

print(f"GaussianNB on {len(y_train)} tumours; {len(y_test)} more are held out.")
print(f"Cross-validated AUC: {clf.auc_:.4f}")
print(f"Tuned threshold:     {clf.threshold_:.3g}")
for title, model in (("At 0.5", clf.estimator_), ("At the tuned threshold", clf)):
    print(f"\n{title:<24}{'called benign':>14}{'called malignant':>18}")
    counts = confusion_matrix(y_test, model.predict(X_test))
    for label, (benign, malignant) in zip(clf.classes_, counts, strict=True):
        print(f"  truly {label:<16}{benign:>14}{malignant:>18}")
