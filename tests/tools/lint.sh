#!/usr/bin/env bash
source "$(dirname "$0")/common.sh"
conda golangci-lint=2.12.2 golangci-lint
