"""`drone-autonomy doctor`."""

from typing import Annotated

import typer

from drone_autonomy.cli._options import CameraTopic, Config, Namespace, Overrides, UseSimTime


def command(
    config: Config = None,
    overrides: Overrides = None,
    namespace: Namespace = "",
    image: CameraTopic = "image",
    use_sim_time: UseSimTime = False,
    seconds: Annotated[float, typer.Option(min=1, max=600, help="How long to listen.")] = 5,
) -> None:
    """Check a drone before it flies, and say how to mend each fault. Exits with 1 if any."""
    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.onboard.supervisor import require_ros

    settings = load_settings(config, overrides)
    require_ros()
    from drone_autonomy.onboard.doctor import check_network, check_rules, check_survey
    from drone_autonomy.onboard.topic_probe import take_survey

    survey = take_survey(settings, namespace, image, seconds, use_sim_time=use_sim_time)
    findings = [
        *check_network(settings),
        check_rules(settings),
        *check_survey(survey, settings, use_sim_time=use_sim_time),
    ]
    for finding in findings:
        verdict, colour = ("FAULT", "red") if finding.remedy else ("ok   ", "green")
        typer.echo(f"{typer.style(verdict, fg=colour)} {finding.subject:<12}{finding.detail}")
        if finding.remedy:
            typer.echo(f"{'':18}Mend: {finding.remedy}")
    raise typer.Exit(1 if any(finding.remedy for finding in findings) else 0)
