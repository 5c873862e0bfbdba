"""The user's settings for conda and mamba, which py-rattler does not read."""

import os
from dataclasses import dataclass
from glob import escape, glob
from pathlib import Path
from typing import Any

import yaml

from nvccfix._base.programs import WINDOWS
from nvccfix._base.text import decode_text
from nvccfix._toolchain.fetch.downloader import certificates
from nvccfix._toolchain.fetch.errors import Unreachable

_CHANNEL = "conda-forge"
_FILE_NAMES = (".condarc", "condarc", "condarc.d/*.yml", "condarc.d/*.yaml", ".mambarc")
_FALSE, _TRUE = ("false", "no", "off", "0"), ("true", "yes", "on", "1")


@dataclass
class CondaSettings:
    """The user's settings for downloads from conda-forge.

    `variables` carry the proxy and the certificates, in the names that py-rattler knows.
    """

    channel: str
    verify: bool
    variables: dict[str, str]


def read_conda_settings() -> CondaSettings:
    settings: dict[str, Any] = {}
    for path in _files():
        for key, value in _read(path).items():
            earlier = settings.get(key)
            if isinstance(earlier, dict) and isinstance(value, dict):
                value = earlier | value
            elif isinstance(earlier, list) and isinstance(value, list):
                value = value + earlier
            settings[key] = value
    for key in ("channel_alias", "channels", "ssl_verify", "offline"):
        if value := os.environ.get(f"CONDA_{key.upper()}") or os.environ.get(f"MAMBA_{key.upper()}"):
            settings[key] = value.split(",") if key == "channels" else value
    try:
        return _interpret(settings)
    except (AttributeError, TypeError, LookupError) as error:
        raise Unreachable(f"a setting in your .condarc has the wrong form ({error})") from None


def _files() -> list[str]:
    """Lists the files of settings in conda's order: a later file wins."""
    home = Path(os.path.expanduser("~"))
    base = os.environ.get("CONDA_EXE") and Path(os.environ["CONDA_EXE"]).parent.parent
    folders = [
        *([r"C:\ProgramData\conda"] if WINDOWS else ["/etc/conda", "/var/lib/conda"]),
        *(base, os.environ.get("CONDA_ROOT"), os.environ.get("MAMBA_ROOT_PREFIX")),
        *(Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "conda"), home / ".conda", home),
        os.environ.get("CONDA_PREFIX"),
    ]
    patterns = (os.path.join(escape(str(folder)), name) for folder in folders if folder for name in _FILE_NAMES)
    named = (os.environ.get(variable, "") for variable in ("CONDARC", "MAMBARC"))
    return list(filter(os.path.isfile, [*(path for pattern in patterns for path in sorted(glob(pattern))), *named]))


def _read(path: str) -> dict[str, Any]:
    """Reads one file of settings.

    A file that cannot be read stops the download: it may name the only server that the user is to use.
    """
    try:
        return dict(yaml.safe_load(os.path.expandvars(decode_text(Path(path).read_bytes()))) or {})
    except (OSError, yaml.YAMLError, ValueError, TypeError):
        raise Unreachable(f"{path} cannot be read as YAML") from None


def _interpret(settings: dict[str, Any]) -> CondaSettings:
    channel = _channel(settings)
    if str(settings.get("offline")).lower() in _TRUE and not channel.startswith("file:"):
        raise Unreachable("conda is set to work offline")
    proxies = settings.get("proxy_servers") or {}
    variables = {f"{scheme.upper()}_PROXY": str(proxies[scheme]) for scheme in ("http", "https") if proxies.get(scheme)}
    verify = str(settings.get("ssl_verify", True))
    if trusted := certificates(os.path.expanduser(verify)):
        variables["SSL_CERT_DIR" if os.path.isdir(trusted) else "SSL_CERT_FILE"] = trusted
    return CondaSettings(channel, verify.lower() not in _FALSE, variables)


def _channel(settings: dict[str, Any]) -> str:
    for key in ("mirrored_channels", "custom_multichannels"):
        if mirrors := (settings.get(key) or {}).get(_CHANNEL):
            return str(mirrors[0])
    if base := (settings.get("custom_channels") or {}).get(_CHANNEL):
        return f"{base.rstrip('/')}/{_CHANNEL}"
    for channel in settings.get("channels") or ():
        if "://" in channel and _CHANNEL in channel.rstrip("/").rpartition("/")[2]:
            return str(channel)
    alias = settings.get("channel_alias")
    return f"{alias.rstrip('/')}/{_CHANNEL}" if alias else _CHANNEL
