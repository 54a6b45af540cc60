"""Training a tagger against the clock."""

import gc
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from postag_lib.corpora.corpus import Corpus
from postag_lib.sentences import TaggedSentence, Tags, Words, words_of
from postag_lib.study.identity import inputs_of, key_of
from postag_lib.study.samples import count_tokens
from postag_lib.taggers import Tagger
from postag_lib.taggers.distilled import Distilled

_WARM_UP_SENTENCES = 20
_warm: set[tuple[type[Tagger], str]] = set()
_Lessons = tuple[list[TaggedSentence], float, float]  # With the seconds on the clock and on the processor.
_last_lessons: dict[str, _Lessons] = {}


@dataclass(frozen=True)
class Timings:
    """Wall-clock times on one thread. With `shared_cores` they measure the machine's load, not a speed."""

    #: None for a tagger that was trained elsewhere.
    train_seconds: float | None
    tokens_per_second: float
    shared_cores: bool


def fit_timed(tagger: Tagger, corpus: Corpus) -> Tagger:
    """Train the tagger, time it on the test words, and leave the result in its `timings_`."""
    if isinstance(tagger, Distilled):  # Beside its teacher's time, compiling is nothing.
        lessons, teaching, teaching_cpu = _lessons(tagger, corpus)
        tagger.use_lessons(lessons)
    else:
        teaching = teaching_cpu = 0.0
        _warm_up(tagger, corpus)
    words = words_of(corpus.test)
    with _one_thread():
        gc.collect()
        start, cpu_start = time.perf_counter() - teaching, time.process_time() - teaching_cpu
        tagger.fit(corpus.train, dev=corpus.dev or None)
        tagger.predict(_first_use(corpus.train))  # Whatever a tagger builds on first use is training too.
        train_seconds = time.perf_counter() - start
        gc.collect()
        tagging_start = time.perf_counter()
        tagger.predict(words)
        end, cpu = time.perf_counter(), time.process_time() - cpu_start
    waited = _has_shared_cores(tagger, end - start, cpu)
    speed = count_tokens(corpus.test) / (end - tagging_start)
    vars(tagger)["timings_"] = Timings(float(f"{train_seconds:.4g}"), float(f"{speed:.4g}"), waited)
    return tagger


def predict_timed(tagger: Tagger, sentences: list[TaggedSentence]) -> tuple[list[Tags], Timings]:
    """Return a fitted tagger's tags for the words of `sentences`, and its tagging speed."""
    words = words_of(sentences)
    with _one_thread():
        tagger.predict(words[:_WARM_UP_SENTENCES] + _first_use(sentences))
        gc.collect()
        start, cpu_start = time.perf_counter(), time.process_time()
        predicted = tagger.predict(words)
        seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    speed = float(f"{count_tokens(sentences) / seconds:.4g}")
    return predicted, Timings(None, speed, _has_shared_cores(tagger, seconds, cpu_seconds))


def timings_of(tagger: Tagger) -> Timings | None:
    """Return the timings of a tagger that `fit_timed` trained."""
    return vars(tagger).get("timings_")


def device_of(tagger: Tagger) -> str:
    """Name the device that a trained tagger runs on."""
    return str(getattr(tagger, "device_", "cpu"))


def _has_shared_cores(tagger: Tagger, wall_seconds: float, cpu_seconds: float) -> bool:
    """On a dedicated core, `wall_seconds` is close to `cpu_seconds`."""
    return device_of(tagger) == "cpu" and wall_seconds > 1.2 * cpu_seconds + 0.005


def _lessons(student: Distilled, corpus: Corpus) -> _Lessons:
    """Students in a row share their teacher's work, and each is charged all of its time."""
    teacher, given = student.make_teacher(), (str(student.teacher), str(student.text), inputs_of(student))
    key = key_of(teacher, given, corpus.checksum)
    if key not in _last_lessons or student.random_state is None:
        _last_lessons.clear()
        with _one_thread():
            start, cpu_start = time.perf_counter(), time.process_time()
            lessons = student.lessons(corpus.train, [*corpus.dev, *corpus.test])
            _last_lessons[key] = lessons, time.perf_counter() - start, time.process_time() - cpu_start
    return _last_lessons[key]


def _first_use(sentences: list[TaggedSentence]) -> list[Words]:
    """A sentence, also in upper case and in title case, which builds the truecaser's tables."""
    first = words_of(sentences[:1])
    return first + [list(map(convert, words)) for words in first for convert in (str.upper, str.title)]


def _warm_up(tagger: Tagger, corpus: Corpus) -> None:
    """Pay for imports and compilation before the clock starts."""
    # Other settings may run other compiled code.
    kind = type(tagger), repr(tagger.get_params() | {"random_state": None})
    if kind in _warm:
        return
    with suppress(Exception):  # Whatever is really wrong, the real fit reports.
        small = tagger.clone()
        if "epochs" in small.setting_names():
            small.set_params(epochs=1)
        small.fit(corpus.train[:_WARM_UP_SENTENCES], dev=corpus.dev[:_WARM_UP_SENTENCES] or None)
        small.predict(words_of(corpus.train[-_WARM_UP_SENTENCES:]) + _first_use(corpus.train))
        _warm.add(kind)


@contextmanager
def _one_thread() -> Iterator[None]:
    torch = sys.modules.get("torch")
    threads = torch.get_num_threads() if torch else 1
    try:
        if torch:
            torch.set_num_threads(1)
        with threadpool_limits(1):
            yield
    finally:
        if torch:
            torch.set_num_threads(threads)
