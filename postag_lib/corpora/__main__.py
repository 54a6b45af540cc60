"""`python -m postag_lib.corpora` fetches all the data that the study and its tests need."""

import sys

from postag_lib.corpora.folders import data_folder
from postag_lib.corpora.nltk_packages import PACKAGES, fetch
from postag_lib.errors import PostagError

if __name__ == "__main__":
    try:
        fetch(PACKAGES)
    except PostagError as error:
        sys.exit(str(error))
    print(f"NLTK's data is ready in {data_folder()}")
