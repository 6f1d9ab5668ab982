#!/usr/bin/env bash
set -euo pipefail

# TODO: put here the steps that must run the same way every time.
echo "This script has not been written yet." >&2
exit 1
