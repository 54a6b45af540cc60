"""Tables, figures and tagged sentences for notebooks."""

from postag_lib.display.bibliography import papers
from postag_lib.display.charts import accuracy_against, heat_map, ranking
from postag_lib.display.diagrams import diagram
from postag_lib.display.labels import label_ends, label_points
from postag_lib.display.sentences import every_tagger, examples, mistakes, tagged
from postag_lib.display.style import OKABE_ITO, colour, figure, marker, plain, show
from postag_lib.display.tables import View, bullets, confusions, score_table, table

__all__ = [
    "OKABE_ITO",
    "View",
    "accuracy_against",
    "bullets",
    "colour",
    "confusions",
    "diagram",
    "every_tagger",
    "examples",
    "figure",
    "heat_map",
    "label_ends",
    "label_points",
    "marker",
    "mistakes",
    "papers",
    "plain",
    "ranking",
    "score_table",
    "show",
    "table",
    "tagged",
]
