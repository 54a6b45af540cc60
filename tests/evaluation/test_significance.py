from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from postag_lib.evaluation import equivalence, paired, rank, score, significance, units_of
from postag_lib.evaluation.significance import MAX_UNITS, holm

EVEN = np.random.default_rng(0).integers(50, 600, 30)
UNEVEN = np.array([2600, 2100, 1450, 1400, 1000, 430] + [35] * 26 + [5] * 15)  # As in Turkish's test split.


@pytest.fixture
def quick(monkeypatch):
    """Simulations repeat the test hundreds of times, and need no small p-values."""
    monkeypatch.setattr(significance, "_FEWEST_RESAMPLES", 2_000)


def simulated(generator, accuracies, n_units=30):
    """Documents differ in length and difficulty, and each tagger has good and bad days."""
    total = generator.integers(50, 600, n_units)
    difficulty = generator.normal(0, 0.015, n_units)
    return {
        f"t{i}": generator.binomial(total, accuracy + difficulty + generator.normal(0, 0.01, n_units))
        for i, accuracy in enumerate(accuracies)
    }, total


def test_p_value_agrees_with_scipys_exact_test():
    correct, total = simulated(np.random.default_rng(1), [0.9, 0.89], n_units=12)
    hits = np.array(list(correct.values()), float)
    exact = stats.permutation_test(hits, lambda a, b: a.sum() - b.sum(), permutation_type="samples").pvalue
    assert 0.01 < exact < 0.9
    assert rank(correct, total).differences[0].p_value == pytest.approx(exact, abs=0.015)


def test_on_many_documents_intervals_agree_with_scipys_bootstrap():
    correct, total = simulated(np.random.default_rng(2), [0.9, 0.88], n_units=100)
    ranking = rank(correct, total)

    def expected(hits):
        def pooled(hits, total, axis):
            return hits.sum(axis) / total.sum(axis)

        return stats.bootstrap(
            (hits, total), pooled, paired=True, method="percentile", rng=0
        ).confidence_interval

    [found] = ranking.differences
    assert ranking.intervals["t0"] == pytest.approx(expected(correct["t0"]), abs=0.0003)
    assert (found.low, found.high) == pytest.approx(expected(correct["t0"] - correct["t1"]), abs=0.0003)


def test_holm_on_a_worked_example():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def trials(total, gap=0.0, runs=1, run_spread=0.0, n=600):
    """Yield the counts of two taggers, for which each document and each run has its own luck."""
    generator = np.random.default_rng(0)
    for _ in range(n):
        yield [
            generator.binomial(
                total,
                accuracy + generator.normal(0, 0.01, len(total)) + generator.normal(0, run_spread, (runs, 1)),
            )
            for accuracy in (0.85 + gap, 0.85)
        ]


def differences(total, **options):
    found = (
        rank({"a": a, "b": b}, total, i).differences[0] for i, (a, b) in enumerate(trials(total, **options))
    )
    return [gap if gap.first == "a" else gap.reversed() for gap in found]


def alarms(found):
    return np.mean([gap.significant for gap in found])


@pytest.mark.parametrize("total", [EVEN, UNEVEN], ids=["even", "uneven"])
@pytest.mark.parametrize(("runs", "run_spread"), [(1, 0), (3, 0), (3, 0.005), (5, 0.02)])
def test_equal_taggers_raise_false_alarms_at_the_stated_rate(quick, total, runs, run_spread):
    rate = alarms(differences(total, runs=runs, run_spread=run_spread))
    assert rate == pytest.approx(0.05, abs=0.027)  # Three standard errors.


def test_one_run_mistakes_the_luck_of_training_for_a_gap(quick):
    assert alarms(differences(EVEN, run_spread=0.02, n=100)) > 0.5


@pytest.mark.parametrize("total", [EVEN, UNEVEN], ids=["even", "uneven"])
def test_a_real_gap_is_found_and_lies_in_its_interval(quick, total):
    found = differences(total, gap=0.03, runs=5, run_spread=0.003)
    assert alarms(found) > 0.85
    assert np.mean([gap.low <= 0.03 <= gap.high for gap in found]) == pytest.approx(0.95, abs=0.027)


def test_an_interval_excludes_zero_when_the_uncorrected_test_passes(quick):
    found = [gap for gap in differences(UNEVEN, gap=0.015, n=100) if abs(gap.p_value - 0.05) > 0.002]
    assert {(gap.significant, gap.low > 0 or gap.high < 0) for gap in found} == {(True, True), (False, False)}


def test_where_only_training_varies_the_test_is_welchs():
    a, b = np.array([9030, 9010, 9060, 9000, 9045]), np.array([9000, 8990, 9020, 8970, 9005])
    [found] = rank({"a": np.tile(a, (200, 1)).T, "b": np.tile(b, (200, 1)).T}, [10_000] * 200).differences
    expected = stats.ttest_ind(a / 10_000, b / 10_000, equal_var=False)
    assert found.p_value == pytest.approx(expected.pvalue, abs=0.006)
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval(), abs=0.0002)


@pytest.mark.parametrize("total", [EVEN, UNEVEN], ids=["even", "uneven"])
def test_equivalence_is_seldom_granted_at_the_margin_and_mostly_to_equals(quick, total):
    def granted(gap):
        runs = trials(total, gap, runs=3, run_spread=0.002)
        return np.mean([equivalence(a, b, total, 0.03, i).equivalent for i, (a, b) in enumerate(runs)])

    assert granted(0.03) == pytest.approx(0.05, abs=0.027)
    assert granted(0) > 0.85


def test_ten_pairs_of_equal_taggers_raise_no_more_alarms_than_one(quick):
    generator = np.random.default_rng(0)
    rankings = (rank(*simulated(generator, [0.9] * 5, 20), i) for i in range(400))
    assert 0 < np.mean([len(set(ranking.groups.values())) > 1 for ranking in rankings]) <= 0.05 + 0.022


def test_one_real_gap_is_found_among_190_pairs():
    correct, total = simulated(np.random.default_rng(3), [0.9] * 19 + [0.8])
    ranking = rank(correct, total)
    assert len(ranking.differences) == 190
    assert [found.second for found in ranking.differences if found.significant] == ["t19"] * 19
    assert set(ranking.groups.values()) == {"a", "b"}


@pytest.mark.parametrize("seed", range(3))
def test_taggers_share_a_letter_exactly_when_they_cannot_be_told_apart(seed):
    ranking = rank(*simulated(np.random.default_rng(seed), np.linspace(0.85, 0.9, 8)))
    significant = {(found.first, found.second): found.significant for found in ranking.differences}
    assert set(significant.values()) == {True, False}
    for first, second in combinations(ranking.groups, 2):
        assert set(ranking.groups[first]).isdisjoint(ranking.groups[second]) == significant[first, second]


def test_paired_keeps_the_order_of_its_arguments():
    gold = [[("w", "A")] * 4] * 30
    worse, better = score(gold, [["A", "A", "A", "B"]] * 30), score(gold, [["A"] * 4] * 30)
    assert paired(worse, better).difference == -0.25
    assert paired(better, worse).significant
    assert paired(better, better).p_value == 1


def test_one_sentence_gives_no_interval():
    assert np.isnan(rank({"a": [3]}, [4]).intervals["a"]).all()


def test_units_are_documents_only_where_there_are_enough():
    assert units_of(60, [str(i // 3) for i in range(60)])[0] == "documents"
    assert units_of(60, [str(i // 30) for i in range(60)])[0] == "sentences"
    kind, units = units_of(5_000)
    assert (kind, len(set(units))) == ("runs of sentences", MAX_UNITS)
