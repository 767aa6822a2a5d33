"""What each directive takes. systemd only logs a value that it cannot parse, and goes on with the earlier one.

The forms are those of load-fragment-gperf.gperf.in and load-fragment.c in src/core. A word that came after release
239 has its release after an @, from systemd's NEWS.
"""

from __future__ import annotations

import math
import re
import signal
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ....module_utils._systemd.unit_file import parse_boolean
from .quantities import count, integer, percent, seconds, size


@dataclass(frozen=True)
class Form:
    wanted: str = ""  # completes "KEY takes ..."
    test: Callable[[str], object] = lambda text: False
    words: str = ""

    def choices(self, release: int | None) -> list[str]:
        listed = (each.partition("@") for each in self.words.split())
        return [word for word, _, since in listed if release is None or int(since or 0) <= release]

    def accepts(self, text: str, release: int | None) -> bool:
        return text in self.choices(release) or bool(self.test(text))

    def describe(self, release: int | None) -> str:
        *first, last = filter(None, [self.wanted, *self.choices(release)])
        return f"{', '.join(first)} or {last}" if first else last


def _within(read: Callable[[str], float | None], low: float = 0, high: float = math.inf) -> Callable[[str], bool]:
    return lambda text: (value := read(text)) is not None and low <= value <= high


def _number(low: int, high: int, words: str = "") -> Form:
    return Form(f"a whole number from {low} to {high}", _within(integer, low, high), words)


def _boolean(words: str = "") -> Form:
    return Form("yes, no" if words else "yes or no", lambda text: parse_boolean(text) is not None, words)


def _or_share(wanted: str, read: Callable[[str], float | None], least: float, least_share: float = 0) -> Form:
    share = _within(percent, least_share, 100)
    return Form(f"{wanted}, a percentage", lambda text: _within(read, least)(text) or share(text), "infinity")


def _limit(wanted: str, read: Callable[[str], float | None], endless: str = "infinity") -> Form:
    def test(text: str) -> bool:
        pair = [math.inf if endless and each == endless else read(each) for each in text.split(":")]
        return len(pair) <= 2 and pair[0] is not None and pair[-1] is not None and pair[0] <= pair[-1]

    return Form(f"{wanted}, SOFT:HARD with the soft limit no higher than the hard one", test, endless)


def _nice_limit(text: str) -> float | None:
    number = integer(text)
    raw = 20 - number if number is not None and text[0] in "+-" else number
    return raw if raw is not None and (text[0] in "+-") <= raw <= 40 else None


def is_path(text: str) -> bool:
    return text.startswith("/") and ".." not in text.split("/")


def _path(prefix: str = "", words: str = "") -> Form:
    return Form("an absolute path without quotes", lambda text: is_path(re.sub(f"^{prefix}", "", text)), words)


def _is_signal(text: str) -> bool:
    name = text.removeprefix("SIG")
    is_realtime = re.fullmatch(r"RTMIN(\+([12]?[0-9]|30))?|RTMAX(-([12]?[0-9]|30))?", name)
    return bool(f"SIG{name}" in signal.Signals.__members__ or is_realtime or _within(integer, 1, 64)(text))


def _stream(kinds: str, words: str) -> Form:
    def test(text: str) -> bool:
        kind, colon, rest = text.partition(":")
        return bool(colon) and (kind == "fd" or (kind in kinds.split() and is_path(rest)))

    return Form(", ".join(f"{kind}:PATH" for kind in kinds.split()) + ", fd:NAME", test, f"{words} fd")


def _is_cpu_list(text: str) -> bool:
    ends = (end for each in text.replace(",", " ").split() for end in each.split("-", 1))
    return all(map(_within(integer, 0, 8191), ends))


_SIZE = "a size such as 512M or 2G"
_ACTIONS = """none reboot reboot-force reboot-immediate poweroff poweroff-force poweroff-immediate exit@240
    exit-force@240 soft-reboot@254 soft-reboot-force@254 kexec@254 kexec-force@254 halt@254 halt-force@254
    halt-immediate@254"""
_JOB_MODES = "fail replace replace-irreversibly isolate flush ignore-dependencies ignore-requirements triggering@244"
_FACILITIES = "kern user mail daemon auth syslog lpr news uucp cron authpriv ftp " + " ".join(
    f"local{n}" for n in range(8)
)
_PATH_TESTS = """DirectoryNotEmpty FileIsExecutable FileNotEmpty NeedsUpdate PathExists PathExistsGlob PathIsDirectory
    PathIsEncrypted PathIsMountPoint PathIsReadWrite PathIsSymbolicLink"""

_BY_NAMES = {
    """Accept AllowIsolate BindLogSockets BlockIOAccounting Broadcast CPUAccounting CPUSchedulingResetOnFork
    CoredumpReceive DefaultDependencies DynamicUser FixedRandomDelay FlushPending ForceUnmount FreeBind GuessMainPID
    IOAccounting IPAccounting IgnoreOnIsolate IgnoreSIGPIPE KeepAlive LazyUnmount LockPersonality MakeDirectory
    MemoryAccounting MemoryDenyWriteExecute MemoryKSM MemoryZSwapWriteback MountAPIVFS NoDelay NoNewPrivileges
    NonBlocking OnClockChange OnTimezoneChange PassCredentials PassPacketInfo PassSecurity PermissionsStartOnly
    Persistent PrivateDevices PrivateIPC PrivateMounts PrivateNetwork PrivatePIDs ProtectClock ProtectKernelLogs
    ProtectKernelModules ProtectKernelTunables ReadWriteOnly RefuseManualStart RefuseManualStop RemainAfterElapse
    RemainAfterExit RemoveIPC RemoveOnStop RestrictRealtime RestrictSUIDSGID ReusePort RootDirectoryStartOnly
    RootEphemeral SELinuxContextFromNet SendSIGHUP SendSIGKILL SetLoginEnvironment SloppyOptions StopWhenUnneeded
    SurviveFinalKillSignal SyslogLevelPrefix TTYReset TTYVHangup TTYVTDisallocate TasksAccounting Transparent
    WakeSystem Writable""": _boolean(),
    "PrivateTmp": _boolean("disconnected@257"),
    "PrivateUsers": _boolean("self@257 identity@257 full@258"),
    "ProtectControlGroups": _boolean("private@257 strict@257"),
    "ProtectHome": _boolean("read-only tmpfs"),
    "ProtectSystem": _boolean("full strict"),
    "RuntimeDirectoryPreserve FileDescriptorStorePreserve": _boolean("restart"),
    "BindIPv6Only": _boolean("default both ipv6-only"),
    "Restart": Form(words="no always on-success on-failure on-abnormal on-watchdog on-abort"),
    "RestartMode": Form(words="normal direct debug@257"),
    "Type": Form(words="simple exec@240 forking oneshot dbus notify notify-reload@253 idle"),
    "ExitType": Form(words="main cgroup"),
    "KillMode": Form(words="control-group mixed process none"),
    "NotifyAccess": Form(words="none main exec all"),
    "OOMPolicy": Form(words="continue stop kill"),
    "TimeoutStartFailureMode TimeoutStopFailureMode": Form(words="terminate abort kill"),
    "FailureAction SuccessAction StartLimitAction JobTimeoutAction": Form(words=_ACTIONS),
    "OnFailureJobMode OnSuccessJobMode": Form(words=_JOB_MODES),
    "CollectMode": Form(words="inactive inactive-or-failed"),
    "DevicePolicy": Form(words="auto closed strict"),
    "KeyringMode": Form(words="inherit private shared"),
    "MountFlags": Form(words="shared slave private"),
    "ProcSubset": Form(words="all pid"),
    "ProtectProc": Form(words="default noaccess invisible ptraceable"),
    "UtmpMode": Form(words="init login user"),
    "NUMAPolicy": Form(words="default preferred bind interleave local"),
    "ManagedOOMSwap ManagedOOMMemoryPressure": Form(words="auto kill"),
    "ManagedOOMPreference": Form(words="none avoid omit"),
    "MemoryPressureWatch": _boolean("auto skip"),
    "CPUSchedulingPolicy": Form(
        "a policy's number", _within(integer, 0, 2**31 - 1), "other batch idle fifo rr ext@258"
    ),
    "IOSchedulingClass": _number(0, 8, "none realtime best-effort idle"),
    "LogLevelMax SyslogLevel": _number(0, 7, "emerg alert crit err warning notice info debug"),
    "SyslogFacility": _number(0, 127, _FACILITIES),
    "StandardInput": _stream("file", "null tty tty-force tty-fail data socket"),
    "StandardOutput StandardError": _stream(
        "file append truncate",
        "inherit null tty journal kmsg journal+console kmsg+console socket syslog syslog+console",
    ),
    """AccuracySec CPUQuotaPeriodSec DeferAcceptSec JobRunningTimeoutSec JobTimeoutSec KeepAliveIntervalSec
    KeepAliveTimeSec LogRateLimitIntervalSec ManagedOOMMemoryPressureDurationSec MemoryPressureThresholdSec OnActiveSec
    OnBootSec OnStartupSec OnUnitActiveSec OnUnitInactiveSec RandomizedDelaySec RestartMaxDelaySec RestartSec
    RuntimeMaxSec RuntimeRandomizedExtraSec StartLimitInterval StartLimitIntervalSec TimeoutAbortSec TimeoutCleanSec
    TimeoutIdleSec TimeoutSec TimeoutStartSec TimeoutStopSec TriggerLimitIntervalSec WatchdogSec""": Form(
        "a time span such as 90, 5s or 1min 30s", _within(seconds), "infinity"
    ),
    "MemoryMax MemoryHigh MemoryLimit StartupMemoryMax StartupMemoryHigh": _or_share(f"{_SIZE} above 0", size, 1, 0.01),
    """MemoryMin MemoryLow DefaultMemoryMin DefaultMemoryLow MemorySwapMax MemoryZSwapMax StartupMemoryLow
    StartupMemorySwapMax""": _or_share(_SIZE, size, 0),
    "PipeSize ReceiveBuffer SendBuffer": Form(_SIZE, _within(size)),
    "TasksMax": _or_share("a number above 0", count, 1),
    "CPUQuota": Form("a percentage above 0, such as 150%", _within(percent, 0.01)),
    "ManagedOOMMemoryPressureLimit": Form("a percentage", _within(percent, 0, 100)),
    "LimitLOCKS LimitNOFILE LimitNPROC LimitRTPRIO LimitSIGPENDING": _limit("a whole number", count),
    "LimitAS LimitCORE LimitDATA LimitFSIZE LimitMEMLOCK LimitMSGQUEUE LimitRSS LimitSTACK": _limit(_SIZE, size),
    "LimitCPU": _limit("a time span", seconds),
    "LimitRTTIME": _limit("a time span", partial(seconds, unit="us")),
    "LimitNICE": _limit("0 to 40, a nice level with its sign", _nice_limit, ""),
    """Backlog FileDescriptorStoreMax KeepAliveProbes LogRateLimitBurst MaxConnections MaxConnectionsPerSource
    RestartSteps StartLimitBurst TriggerLimitBurst""": _number(0, 2**32 - 1),
    "FailureActionExitStatus SuccessActionExitStatus": _number(0, 255),
    "CPUWeight StartupCPUWeight": _number(1, 10000, "idle@252"),
    "IOWeight StartupIOWeight": _number(1, 10000),
    "CPUShares StartupCPUShares": _number(2, 262144),
    "BlockIOWeight StartupBlockIOWeight": _number(10, 1000),
    "CPUSchedulingPriority": _number(0, 99),
    "IOSchedulingPriority": _number(0, 7),
    "Nice": _number(-20, 19),
    "OOMScoreAdjust": _number(-1000, 1000),
    """UMask SocketMode DirectoryMode CacheDirectoryMode ConfigurationDirectoryMode LogsDirectoryMode
    RuntimeDirectoryMode StateDirectoryMode""": Form(
        "an octal mode such as 0027", re.compile("0*[0-7]{1,4}").fullmatch
    ),
    "FinalKillSignal KillSignal ReloadSignal RestartKillSignal WatchdogSignal": Form(
        "a signal such as SIGTERM", _is_signal
    ),
    "AllowedCPUs AllowedMemoryNodes StartupAllowedCPUs StartupAllowedMemoryNodes": Form(
        "a list such as 0-3,8", _is_cpu_list
    ),
    "CPUAffinity": Form("a list such as 0-3,8", _is_cpu_list, "numa@246"),
    "Slice": Form("a slice's name, such as system.slice", re.compile(r"[\w:.\\-]+\.slice").fullmatch),
    "IPCNamespacePath NetworkNamespacePath RootDirectory RootImage SourcePath TTYPath": _path(),
    "EnvironmentFile": _path("-?"),
    "WorkingDirectory": _path("-?", "~ -~"),
    " ".join(verb + test for verb in ("Condition", "Assert") for test in _PATH_TESTS.split()): _path(r"\|?!?"),
}
FORMS = {name: form for names, form in _BY_NAMES.items() for name in names.split()}
