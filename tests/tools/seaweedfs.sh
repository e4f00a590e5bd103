#!/usr/bin/env bash
. "$(dirname "$0")/common.sh"
conda seaweedfs=4.18 weed
