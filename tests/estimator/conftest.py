import pytest

from ..oracles import blobs


@pytest.fixture
def data():
    return blobs()
