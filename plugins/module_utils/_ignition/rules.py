"""Every finding id of the ignition family."""

from __future__ import annotations

from .._core.findings import Rule

NOT_JSON = Rule(
    "ignition.not_json",
    "error",
    "The config is broken JSON, is wrapped in base64 or gzip, or is another kind of user data.",
    "Give Ignition plain JSON.",
)
UNSUPPORTED_VERSION = Rule(
    "ignition.unsupported_version",
    "error",
    'The image\'s Ignition does not read this spec, and stops the boot with "unsupported config version".',
    "Translate the config with nodeready.k8s.ignition_config, or boot another image.",
)
WRONG_TYPE = Rule(
    "ignition.wrong_type",
    "error",
    "A value has the wrong JSON type, so Ignition rejects the config.",
    "Correct the value's type.",
)
INVALID_VALUE = Rule(
    "ignition.invalid_value",
    "error",
    "A value is missing or breaks a rule of the spec, so Ignition rejects the config.",
    "Correct the value.",
)
INVALID_PATH = Rule(
    "ignition.invalid_path",
    "error",
    "A path is missing, relative or not in its shortest form, or leads through a link that the config creates.",
    "Give the real, absolute path.",
)
INVALID_URL = Rule(
    "ignition.invalid_url",
    "error",
    "A URL is malformed or has a scheme that the spec lacks.",
    "Correct the URL. In a data URL, percent-encode the contents or use base64.",
)
INVALID_UNIT = Rule(
    "ignition.invalid_unit",
    "error",
    "Ignition cannot parse a unit or drop-in, or its name has the wrong ending.",
    "Correct the unit.",
)
DUPLICATE = Rule(
    "ignition.duplicate",
    "error",
    "Two entries have the same path, name or source, which spec 3 forbids.",
    "Join the entries into one.",
)
# What `ignition-validate` refuses too. The other errors pass it, and then fail the boot or lose a setting.
REJECTIONS = frozenset(
    rule.id
    for rule in (
        NOT_JSON,
        UNSUPPORTED_VERSION,
        WRONG_TYPE,
        INVALID_VALUE,
        INVALID_PATH,
        INVALID_URL,
        INVALID_UNIT,
        DUPLICATE,
    )
)

NOT_TRANSLATABLE = Rule(
    "ignition.not_translatable",
    "error",
    "Flatcar translates spec 2 at boot, and stops when spec 3 cannot say the same, as with two entries for one path.",
    "Change that part, or write the config in spec 3.",
)
UNCONFIRMED_VERSION = Rule(
    "ignition.unconfirmed_version",
    "warning",
    "The spec is newer than any that this OS release is known to read.",
    "Translate to an older spec, or name the image exactly with ignition_version or root.",
)
IGNORED_KEY = Rule(
    "ignition.ignored_key",
    "error",
    "Ignition ignores a key that is unknown, misspelt or from another spec. It is a warning when nothing is lost.",
    "Correct or remove the key.",
)
REPEATED_KEY = Rule(
    "ignition.repeated_key",
    "warning",
    "One JSON object has a key twice, and the later value wins.",
    "Keep one of the two.",
)
NOT_UTF8 = Rule(
    "ignition.not_utf8",
    "warning",
    "The config has bytes that are not UTF-8, and Ignition replaces each with U+FFFD.",
    "Save the config as UTF-8.",
)
MODE_LOOKS_OCTAL = Rule(
    "ignition.mode_looks_octal",
    "warning",
    "A mode is written as if it were octal, but JSON numbers are decimal.",
    "Write the mode in decimal.",
)
NO_EFFECT = Rule(
    "ignition.no_effect",
    "warning",
    "A valid setting does not do what it says, such as enabling a unit that has no [Install] section.",
    "Complete the setting or remove it.",
)
BAD_CONTENTS = Rule(
    "ignition.bad_contents",
    "error",
    "Contents cannot be decompressed, so Ignition stops the boot.",
    "Make `compression` agree with the data.",
)
HASH_MISMATCH = Rule(
    "ignition.hash_mismatch",
    "error",
    "Contents do not have the hash that the config demands, so Ignition stops the boot.",
    "Compute the hash again, over the decompressed bytes.",
)
INCLUDE_LOOP = Rule(
    "ignition.include_loop",
    "error",
    "A config includes itself, so Ignition fetches for ever.",
    "Remove the reference that closes the loop.",
)
FETCH_FAILED = Rule(
    "ignition.fetch_failed",
    "error",
    "A server gives an answer that Ignition does not retry, such as 404, and the boot goes to the emergency target.",
    "Correct the URL or the headers, or publish the file.",
)
TLS_FAILED = Rule(
    "ignition.tls_failed",
    "error",
    "No trusted TLS connection can be made to a server, and Ignition keeps retrying.",
    "Add the server's authority to ignition.security.tls.certificateAuthorities, or correct its certificate.",
)
UNREACHABLE = Rule(
    "ignition.unreachable",
    "error",
    "A server does not answer, or answers 5xx, and Ignition keeps retrying.",
    "Make the server reachable, and set ignition.timeouts.httpTotal so that the boot fails instead of hanging.",
)
NO_TIMEOUT = Rule(
    "ignition.no_timeout",
    "info",
    "A remote config is fetched with no total timeout, so a server that is down looks like a hung boot.",
    "Set ignition.timeouts.httpTotal.",
)
INVALID_CERTIFICATE = Rule(
    "ignition.invalid_certificate",
    "error",
    "A certificate authority is not a bundle of PEM certificates, so Ignition stops the boot.",
    "Give PEM certificates, with nothing after the last one.",
)
EXPIRED_CERTIFICATE = Rule(
    "ignition.expired_certificate",
    "warning",
    "An embedded certificate has expired or is not valid yet. It is an error when no authority is left for HTTPS.",
    "Generate the config again with current certificates.",
)
UNIT_REFUSED = Rule(
    "ignition.unit_refused",
    "error",
    "systemd refuses a service as the config leaves it: it has two ExecStart= lines, or a command it cannot parse.",
    "Correct that line of the unit in the config.",
)
ORDERING_CYCLE = Rule(
    "ignition.ordering_cycle",
    "error",
    "The config's units close an ordering cycle, so systemd does not start one of the units in it.",
    "Remove one After= or Before= of the cycle.",
)
PATH_EXISTS = Rule(
    "ignition.path_exists",
    "error",
    "Something is already at a path that the config writes without `overwrite`, so Ignition stops the boot.",
    'Set "overwrite": true, or use `append`.',
)
