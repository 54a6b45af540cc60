import pytest

import postag_lib as pt


@pytest.fixture(scope="session")
def penn():
    return pt.load_corpus("penn")
