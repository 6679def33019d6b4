"""Feed damaged input to the parsers: python -m tests.fuzz [TARGET ...] [--first N] [--count N]

Each input must give a result or a DataError. A seed stands for its input, so `--first SEED
--count 1` repeats a fault. The caps only stop runaways: a sound case takes milliseconds.
"""

import argparse
import faulthandler
import random
import resource
import signal
import sys
import traceback
import warnings
from collections import Counter

from cifeatures import DataError
from tests.fuzz.targets import TARGETS

MAX_BYTES = 4 << 30


class Runaway(BaseException):
    pass


def give_up(*_):
    raise Runaway("It used up its CPU time.")


def outcome(use, arguments, seconds):
    """Either "result" or "refused", or else the traceback of a fault."""
    signal.setitimer(signal.ITIMER_PROF, seconds)  # CPU time, which a busy machine does not add to
    faulthandler.dump_traceback_later(20 * seconds, exit=True)  # for a hang outside Python
    try:
        use(*arguments)
    except DataError as error:
        return "refused" if len(str(error).encode(errors="replace")) else "An empty message."
    except KeyboardInterrupt:
        raise
    except BaseException:  # a panic in a Rust library is not an Exception
        return traceback.format_exc(limit=-12)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return "result"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"by default all: {', '.join(TARGETS)}")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=2000, help="inputs for each target")
    parser.add_argument("--seconds", type=float, default=60, help="CPU time allowed for an input")
    parser.add_argument("--seeds", action="store_true", help="print each, to find one that crashes")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    signal.signal(signal.SIGPROF, give_up)
    faulthandler.enable()
    warnings.simplefilter("ignore", UserWarning)

    faults = set()  # by where they were raised
    for name in options.targets or TARGETS:
        (draw, use), counts = TARGETS[name], Counter()
        for seed in range(options.first, options.first + options.count):
            if options.seeds:
                print("seed", seed, file=sys.stderr, flush=True)
            arguments = draw(random.Random(seed))
            found = outcome(use, arguments, options.seconds)
            counts[found if found in ("result", "refused") else "fault"] += 1
            place = tuple(line for line in found.splitlines() if "cifeatures" in line)[-1:]
            if found not in ("result", "refused") and place not in faults:
                faults.add(place)
                print(f"{name}, seed {seed}: {arguments!r:.400}\n{found:.4000}", file=sys.stderr)
        print(
            name, *(f"{kind}={counts[kind]}" for kind in ("result", "refused", "fault")), flush=True
        )
    faulthandler.cancel_dump_traceback_later()
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
