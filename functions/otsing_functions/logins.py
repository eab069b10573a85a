"""Where a function that fetches finds the logins' secrets."""

import os

from otsing.fetch.logins import Logins


def of_function() -> Logins:
    """Secrets Manager in a stack, whose template gives the variable, and else the environment."""
    if (prefix := os.environ.get("OTSING_LOGIN_SECRETS")) is None:
        return Logins()
    from otsing.storage.aws.secrets import LoginSecrets

    return Logins(LoginSecrets(prefix).read)
