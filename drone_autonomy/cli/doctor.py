"""`drone-autonomy doctor`."""

from typing import Annotated

import typer

from drone_autonomy.cli._options import Config, Namespace, Overrides, UseSimTime
from drone_autonomy.cli.run import FirstImage, SecondImage


def command(
    config: Config = None,
    overrides: Overrides = None,
    namespace: Namespace = "",
    image: FirstImage = "image",
    second_image: SecondImage = "",
    use_sim_time: UseSimTime = False,
    seconds: Annotated[float, typer.Option(min=1, max=600, help="How long to listen.")] = 5,
) -> None:
    """Check a drone before it flies, and say how to mend each fault. Exits with 1 if any."""
    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.onboard.cameras import CameraWiring
    from drone_autonomy.onboard.supervisor import require_ros

    wiring = CameraWiring.of(image, second_image)
    settings = load_settings(config, [*wiring.overrides, *(overrides or ())], namespace)
    require_ros()
    from drone_autonomy.onboard import doctor
    from drone_autonomy.onboard.topic_probe import take_survey

    terrain = doctor.check_terrain(settings.geo)
    if terrain.remedy:  # the other checks can do without it
        geo = settings.geo.model_copy(update={"terrain": ""})
        settings = settings.model_copy(update={"geo": geo})
    survey = take_survey(settings, namespace, wiring, seconds, use_sim_time=use_sim_time)
    findings = [
        *doctor.check_network(settings),
        doctor.check_rules(settings),
        doctor.check_key(settings.radio),
        terrain,
        *doctor.check_survey(survey, settings, wiring, use_sim_time=use_sim_time),
    ]
    for finding in findings:
        verdict, colour = ("FAULT", "red") if finding.remedy else ("ok   ", "green")
        typer.echo(f"{typer.style(verdict, fg=colour)} {finding.subject:<19} {finding.detail}")
        if finding.remedy:
            typer.echo(f"{'':26}Mend: {finding.remedy}")
    raise typer.Exit(1 if any(finding.remedy for finding in findings) else 0)
