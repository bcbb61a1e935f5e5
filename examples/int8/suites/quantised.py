"""Do integer weights keep a digit classifier's quality at a fraction of its size?"""

from harness import artifact, at_least, at_most, claim, evidence, require, uses_data
from harness.reference.classifier import Classifier, assess, train_classifier
from harness.reference.data import mnist
from harness.reference.formats import E2M1, INT4, INT8, NumberFormat


@artifact
def network(seed: int) -> Classifier:
    return train_classifier(mnist(), seed)


@claim(at_least(-0.25), unit="points", tolerance=0.1, each={"fmt": [INT8, INT4]})
def keeps_accuracy(seed: int, fmt: NumberFormat) -> float:
    """Integer weights cost at most a quarter of a point of accuracy.

    Each seed trains one network, which is scored before and after rounding.
    """
    digits = mnist()
    uses_data(digits.name, digits.sha256)
    exact = network(seed).log_probabilities(digits.test_images)
    rounded = network(seed).rounded(fmt).log_probabilities(digits.test_images)
    before, after = (assess(logs, digits.test_labels, exact) for logs in (exact, rounded))
    require(before.accuracy > 90, "the network did not learn, so rounding cannot harm it")
    evidence("divergence, nats", after.divergence)
    return after.accuracy - before.accuracy


keeps_accuracy.must_fail(fmt=E2M1)


@claim(at_most(0.26), unit="of float32")
def quarter_of_the_size() -> float:
    """With their scales, int8 weights take about a quarter of the bytes."""
    parameters = network(0).parameters
    return sum(INT8.nbytes(values.T.shape) for values in parameters) / sum(v.nbytes for v in parameters)
