"""Every method that the dashboard and the command line offer, by its short name."""

from cifeatures.methods.base import Method

METHODS: dict[str, type[Method]] = {}
