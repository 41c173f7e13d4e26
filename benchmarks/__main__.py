"""python -m benchmarks [TOPIC ...] measures every topic, or some, and rewrites docs/figures.md."""

import subprocess
import sys

from benchmarks import figures

TOPICS = figures.topics()

chosen = sys.argv[1:] or TOPICS
if unknown := set(chosen).difference(TOPICS):
    sys.exit(f"no topic {min(unknown)}; choose from {', '.join(TOPICS)}")
failed = []
for topic in chosen:
    print(f"\n## {topic}", flush=True)
    # A process each, so that no topic profits from what another has loaded or cached.
    if subprocess.run([sys.executable, "-m", f"benchmarks.{topic}"]).returncode:
        failed.append(topic)
figures.write()
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
