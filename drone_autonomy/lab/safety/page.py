"""`safety-case.html`: one file that opens offline, and has no script."""

from importlib.metadata import version

from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import flatten
from drone_autonomy.lab.safety import diagram, hazards
from drone_autonomy.lab.safety.argument import Argument
from drone_autonomy.lab.safety.subject import Subject
from drone_autonomy.reports.pages import templates_of


def render_page(argument: Argument, subject: Subject) -> str:
    template = templates_of(__package__).get_template("case.html.j2")
    return template.render(
        argument=argument,
        subject=subject,
        diagram=diagram,
        hazards=hazards,
        defaults=flatten(Settings()),
        version=version("drone_autonomy"),
    )
