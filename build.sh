#!/usr/bin/env bash
# Builds, runs, tests and benchmarks Tubular. Whatever it downloads goes to .cache/.
set -euo pipefail

usage='usage: ./build.sh                   build bin/tubular
       ./build.sh run [ARGS]        build, then run it (default: serve)
       ./build.sh test              all checks and tests
       ./build.sh bench [NAME ...]  benchmarks beside their peers'

onnxruntime_version=1.31.1
onnxruntime_sha256=d7a3de2b1bba92614abc74af909cc0ba4f4dd5347735418794edeb58cfef2d22
golangci_version=v2.15.0
toolchain=go1.27.3

caller=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")"
root=$PWD
cache=$root/.cache

say() { printf '%s\n' "$*" >&2; }
fail() { say "build.sh: $*"; exit 1; }
need() { command -v "$1" >/dev/null || fail "$1 is missing; $2"; }

choose_go() {
  need go "install Go 1.21 or later, which fetches $toolchain by itself"
  local minor
  minor=$(cd / && GOTOOLCHAIN=local GOEXPERIMENT='' go env GOVERSION | sed -E 's/^[^.]*\.([0-9]+).*/\1/')
  if ((minor < 27)); then export GOTOOLCHAIN=$toolchain; fi
  need "$(GOEXPERIMENT='' go env CC | cut -d' ' -f1)" "install a C compiler, which the binding to ONNX Runtime needs"
  # Without SIMD, training on the CPU is many times slower.
  export GOEXPERIMENT=simd CGO_ENABLED=1 GOFLAGS='-trimpath -buildvcs=false'
}

# Microsoft's npm package holds the library; npm pack fetches it without running any script.
fetch_onnxruntime() {
  local inside arch
  arch=$(go env GOARCH | sed s/amd64/x64/)
  case $(go env GOOS) in
    linux) library=libonnxruntime.so inside=linux/$arch/libonnxruntime.so.1 ;;
    darwin) library=libonnxruntime.dylib inside=darwin/$arch/libonnxruntime.1.dylib ;;
    *) fail "Tubular builds on Linux and macOS; on Windows, use WSL" ;;
  esac
  local kept=$cache/onnxruntime-$onnxruntime_version
  if [[ ! -f $kept/$library ]]; then
    need npm "install Node.js and npm, through which ONNX Runtime is fetched"
    say "fetching ONNX Runtime $onnxruntime_version"
    mkdir -p "$kept"
    local archive sum
    archive=$kept/$(cd "$kept" && npm pack --silent "onnxruntime-node@$onnxruntime_version")
    sum=$(if command -v sha256sum >/dev/null; then sha256sum <"$archive"; else shasum -a 256 <"$archive"; fi)
    [[ ${sum%% *} == "$onnxruntime_sha256" ]] || fail "$archive has the wrong checksum; run ./build.sh again"
    tar -xzOf "$archive" "package/bin/napi-v6/$inside" >"$kept/partial"
    mv "$kept/partial" "$kept/$library"
    rm "$archive"
  fi
  mkdir -p bin
  # A new file, not new contents: a running server has the old one mapped.
  cmp -s "$kept/$library" "bin/$library" || { cp "$kept/$library" bin/partial && mv bin/partial "bin/$library"; }
}

build() {
  choose_go
  fetch_onnxruntime
  GOOS=js GOARCH=wasm CGO_ENABLED=0 go build -ldflags='-s -w' -o site/static/tubular.wasm ./wasm
  install -m 644 "$(go env GOROOT)/lib/wasm/wasm_exec.js" site/static/wasm_exec.js
  go build -o bin/tubular ./cmd/tubular
}

# conda_environment DIR PACKAGE... installs packages from conda-forge, unless DIR has just these.
conda_environment() {
  local dir=$1
  shift
  [[ -f $dir/.packages && $(<"$dir/.packages") == "$*" ]] && return
  need micromamba "install it from conda-forge; it fetches $*"
  say "installing $*"
  rm -rf "$dir"
  micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge "$@" >&2
  echo "$*" >"$dir/.packages"
}

lint_go() {
  local linter=$cache/golangci-lint-$golangci_version unformatted
  if [[ ! -x $linter/golangci-lint ]]; then
    say "installing golangci-lint $golangci_version"
    GOBIN=$linter GOEXPERIMENT='' go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$golangci_version"
  fi
  unformatted=$("$(go env GOROOT)/bin/gofmt" -l ./*/)
  [[ -z $unformatted ]] || fail "run gofmt on: $unformatted"
  "$linter/golangci-lint" run ./...
  # The WASM bridge, and the plain twins of the SIMD kernels.
  GOOS=js GOARCH=wasm CGO_ENABLED=0 GOEXPERIMENT='' "$linter/golangci-lint" run ./wasm/... ./geometry/kernel/...
}

lint_scripts() {
  (cd site && { [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --silent --ignore-scripts; } && npm run --silent check)
  local linters=$cache/python-linters/bin
  if [[ ! -x $linters/mypy ]] && ! command -v micromamba >/dev/null && [[ -z ${CI:-} ]]; then
    say "not linting the benchmarks' Python: its linters are installed with micromamba, which is missing"
    return
  fi
  conda_environment "$cache/python-linters" python=3.12 mypy ruff numpy
  "$linters/ruff" check --quiet --no-cache bench
  "$linters/ruff" format --check --quiet --no-cache bench
  "$linters/mypy" --strict --ignore-missing-imports --cache-dir "$cache/mypy" bench/peers
}

case ${1:-build} in
  build)
    build
    ;;
  run)
    shift
    build
    (($#)) || set -- serve
    cd "$caller"
    exec "$root/bin/tubular" "$@"
    ;;
  test)
    build
    lint_go
    lint_scripts
    TUBULAR_ONNXRUNTIME=${TUBULAR_ONNXRUNTIME:-$root/bin/$library} go test -timeout 14m ./...
    ;;
  bench)
    shift
    build
    [[ -n ${TUBULAR_PEERS:-} ]] || conda_environment "$cache/peers" python=3.12 pytorch-cpu diffusers pot scipy onnxruntime
    go build -o bin/bench ./bench
    ORT_DISABLE_TELEMETRY=1 exec bin/bench "$@"
    ;;
  *)
    say "$usage"
    exit 2
    ;;
esac
