import pytest
from sklearn.cross_decomposition import PLSSVD
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline, make_union

from roc_tuner import ThresholdTunedClassifier

from ..oracles import blobs


def test_out_of_bag_refuses_a_step_whose_tags_hide_that_it_reads_labels():
    model = make_pipeline(make_union(PLSSVD(1)), RandomForestClassifier(30))
    with pytest.raises(ValueError, match="PLSSVD, which could learn the labels"):
        ThresholdTunedClassifier(model, cv="oob").fit(*blobs())
