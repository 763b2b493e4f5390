"""Every method for pages, trained on IAM's reference writers and tested on its other writers."""

from benchmarks.writers import REFERENCE, TEST, pages, show_result
from core.writers.documents import page_documents
from core.writers.evaluation import evaluate, remembered
from core.writers.methods import FOR_PAGES


def main():
    reference, test = (remembered(page_documents(pages(folder))) for folder in (REFERENCE, TEST))
    for method in FOR_PAGES:
        show_result(method, evaluate(method, test, reference))
