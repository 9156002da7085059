"""`whyword label-studio-config`."""

from whyword.cli import options


def label_studio_config(model: options.ModelFolder) -> None:
    """Print the labelling config that fits the tasks of `explain --as label-studio`."""
    from whyword.io.folder import load_model
    from whyword.io.spans.label_studio import labelling_config

    print(labelling_config(load_model(model, "cpu")[0]))
