#!/usr/bin/env bash
# Builds, runs, tests and benchmarks Tubular. Whatever it downloads goes to .cache/.
set -euo pipefail

usage='usage: ./build.sh                   build bin/tubular
       ./build.sh run [ARGS]        build, then run it (default: serve)
       ./build.sh client            build only the WASM file of the site
       ./build.sh test              all checks and tests
       ./build.sh bench [NAME ...]  benchmarks beside their peers
       ./build.sh dist              dist/: a release archive, the Python wheel, and the site as static files
       ./build.sh version           the version that a build would have'

onnxruntime_version=1.31.1
onnxruntime_sha256=d7a3de2b1bba92614abc74af909cc0ba4f4dd5347735418794edeb58cfef2d22
atlas_version=2.0.2
atlas_sha256=032e7765f2ce00edaeafec23ff22bc3b77e42987c257da944cc585b452c05b97
golangci_version=v2.15.0
toolchain=go1.27.3

caller=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")"
root=$PWD
cache=$root/.cache

say() { printf '%s\n' "$*" >&2; }
fail() { say "build.sh: $*"; exit 1; }
need() { command -v "$1" >/dev/null || fail "$1 is missing; $2"; }
sha256() { if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }

# The latest tag and the commits since, or the commit alone; "-dirty" marks uncommitted changes.
describe() {
  if [[ -n ${TUBULAR_VERSION:-} ]]; then
    echo "$TUBULAR_VERSION"
  elif [[ ! -e .git ]] || ! git describe --tags --always --dirty 2>/dev/null; then
    echo unversioned
  fi
}

choose_go() {
  need go "install Go 1.21 or later, which fetches $toolchain by itself"
  local minor
  minor=$(cd / && GOTOOLCHAIN=local GOEXPERIMENT='' go env GOVERSION | sed -E 's/^[^.]*\.([0-9]+).*/\1/')
  if ((minor < 27)); then export GOTOOLCHAIN=$toolchain; fi
  need "$(GOEXPERIMENT='' go env CC | cut -d' ' -f1)" "install a C compiler, which the binding to ONNX Runtime needs"
  # Without SIMD, training on the CPU is many times slower.
  export GOEXPERIMENT=simd CGO_ENABLED=1 GOFLAGS='-trimpath -buildvcs=false'
}

# fetch_package NAME@VERSION SHA256 FOLDER fetches an npm package, without running any script, and sets $archive to it.
fetch_package() {
  local sum
  need npm "install Node.js and npm, through which $1 is fetched"
  say "fetching $1"
  mkdir -p "$3"
  archive=$3/$(cd "$3" && npm pack --silent "$1")
  sum=$(sha256 <"$archive")
  [[ ${sum%% *} == "$2" ]] || fail "$archive has the wrong checksum; run ./build.sh again"
}

# Microsoft's npm package holds the library.
fetch_onnxruntime() {
  local inside arch
  arch=$(go env GOARCH | sed s/amd64/x64/)
  case $(go env GOOS) in
    linux) library=libonnxruntime.so inside=linux/$arch/libonnxruntime.so.1 ;;
    darwin) library=libonnxruntime.dylib inside=darwin/$arch/libonnxruntime.1.dylib ;;
    *) fail "Tubular builds on Linux and macOS; on Windows, use WSL" ;;
  esac
  [[ $inside != darwin/x64/* ]] ||
    fail "Microsoft ships no ONNX Runtime for Intel Macs; build on Apple silicon with an arm64 Go, or on Linux, as the Dockerfile does"
  [[ $arch == x64 || $arch == arm64 ]] || fail "Microsoft ships no ONNX Runtime for $arch; build on x86-64 or arm64"
  local kept=$cache/onnxruntime-$onnxruntime_version
  if [[ ! -f $kept/$library ]]; then
    fetch_package "onnxruntime-node@$onnxruntime_version" "$onnxruntime_sha256" "$kept"
    tar -xzOf "$archive" "package/bin/napi-v6/$inside" >"$kept/partial"
    mv "$kept/partial" "$kept/$library"
    rm "$archive"
  fi
  mkdir -p bin
  # A new file, not new contents: a running server has the old one mapped.
  cmp -s "$kept/$library" "bin/$library" || { cp "$kept/$library" bin/partial && mv bin/partial "bin/$library"; }
}

# The maps' coastlines and borders go where the program embeds them.
fetch_outlines() {
  local kept=$cache/world-atlas-$atlas_version file
  if [[ ! -f $kept/.complete ]]; then
    fetch_package "world-atlas@$atlas_version" "$atlas_sha256" "$kept"
    tar -xzf "$archive" -C "$kept" --strip-components=1
    rm "$archive"
    touch "$kept/.complete"
  fi
  for file in countries-{10,50,110}m.json LICENSE; do
    cmp -s "$kept/$file" "geometry/outline/atlas/$file" || install -m 644 "$kept/$file" geometry/outline/atlas
  done
}

# build_client builds the site's WASM file, which must stay under 2.5 MB gzipped.
build_client() {
  # Inlining adds to the download, so only the packages whose own loops take the time get it.
  local package flags=(-gcflags=all=-l)
  for package in math/... simd/... gonum.org/v1/gonum/{floats,internal/asm/f64} ./diffusion{,/exact} \
    ./geometry/{cloud,neighbours,shape,transport,reach/internal/patch}; do
    flags+=("-gcflags=$package=")
  done
  # The kernels' indices follow sizes and never values, and checking them is slow in a browser.
  flags+=(-gcflags=./internal/kernel=-B)
  GOOS=js GOARCH=wasm CGO_ENABLED=0 go build "${flags[@]}" -ldflags='-s -w' -o site/static/tubular.wasm ./wasm
  install -m 644 "$(go env GOROOT)/lib/wasm/wasm_exec.js" site/static/wasm_exec.js
}

prepare() {
  version=$(describe)
  choose_go
  fetch_onnxruntime
  fetch_outlines
  build_client
}

# link FILE [LINKER_FLAG...] builds the program.
link() {
  go build -ldflags="-X main.release=$version ${*:2}" -o "$1" ./cmd/tubular
}

build() {
  prepare
  link bin/tubular
}

# conda_environment NAME PACKAGE... installs packages from conda-forge once, and sets $environment
# to their folder. Each list has its own, so checkouts that share a cache never disturb one another.
conda_environment() {
  local name=$1 sum
  shift
  sum=$(sha256 <<<"$*")
  environment=$cache/$name-${sum:0:8}
  [[ -f $environment/.complete ]] && return
  need micromamba "install it from conda-forge; it fetches $*"
  say "installing $*"
  rm -rf "$environment"
  micromamba create --yes --quiet --prefix "$environment" --override-channels --channel conda-forge "$@" >&2
  touch "$environment/.complete"
}

# copy_licences FROM TO copies the licence texts under a Go module, including those of the code and
# fonts that it has taken in.
copy_licences() {
  local file
  while read -r file; do
    mkdir -p "$2/$(dirname "$file")"
    install -m 644 "$1/$file" "$2/$file"
  done < <(cd "$1" && find . -type f ! -path '*/testdata/*' ! -name '*.go' ! -name '*.sh' \( -ipath '*licen[cs]e*' \
    -o -iname 'notice*' -o -iname 'copying*' -o -name PATENTS -o -path '*/gofont/ttfs/README' \))
  [[ -d $2 ]] || fail "$1 has no licence file, so it cannot be shipped"
}

gather_licences() {
  local into=$1 module dir notices
  mkdir -p "$into/go" "$into/onnxruntime" "$into/world-atlas"
  install -m 644 geometry/outline/atlas/LICENSE "$into/world-atlas"
  install -m 644 "$(go env GOROOT)"/{LICENSE,PATENTS} "$into/go"
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/tubular | sort -u |
    while read -r module dir; do copy_licences "$dir" "$into/$module"; done
  # The npm package has no licence files, so these come from the nearest release in conda-forge.
  conda_environment onnxruntime-notices --no-deps "onnxruntime[version='<=$onnxruntime_version',build='*cpu']"
  notices=$(find "$environment" -path '*/onnxruntime/ThirdPartyNotices.txt' | head -n 1)
  install -m 644 "$notices" "$(dirname "$notices")/LICENSE" "$into/onnxruntime"
  cat >"$into/README.txt" <<END
These are the licences of the other work in this archive: Go, each Go module in the program (with the
Liberation and Go fonts), and ONNX Runtime $onnxruntime_version. ONNX Runtime's two files are those of
$(basename "$environment"/conda-meta/onnxruntime-*.json .json) in conda-forge; the library's own release has its notices at
https://github.com/microsoft/onnxruntime/blob/v$onnxruntime_version/ThirdPartyNotices.txt

The maps' coastlines and borders are made with Natural Earth (naturalearthdata.com), which is in the public domain.
They come from world-atlas $atlas_version.

Freetype-Go is used under the FreeType License: this program is based in part on the work of the FreeType Team.
'tubular models' credits the data behind each ready-trained model.
END
}

# wheel STAGE packs the program, its library and the licences of that folder with the Python package.
wheel() {
  local stage=$root/$1
  conda_environment wheel python=3.12 hatchling
  (cd python && TUBULAR_STAGE=$stage TUBULAR_VERSION=$version "$environment/bin/python" -m hatchling build -t wheel -d "$root/dist" >/dev/null)
}

dist() {
  local name stage module
  name=tubular-$version-$(go env GOOS)-$(go env GOARCH)
  stage=dist/$name
  rm -rf dist
  mkdir -p "$stage/deploy"
  gather_licences "$stage/licenses"
  link "$stage/tubular" -s -w
  cp -R "bin/$library" README.md CHANGELOG.md LICENSE docs "$stage"
  cp serve/deploy/{nginx.conf,kubernetes.yaml} "$stage/deploy"

  go run ./site/write dist/site
  mkdir dist/site/licenses
  cp LICENSE dist/site/licenses
  cp -R "$stage/licenses/go" dist/site/licenses
  for module in $(GOOS=js GOARCH=wasm go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}}{{end}}{{end}}' ./wasm | sort -u); do
    cp -R "$stage/licenses/$module" dist/site/licenses
  done

  chmod -R u+w,go=rX dist
  tar -C dist --owner=0 --group=0 --numeric-owner -czf "$stage.tar.gz" "$name"
  wheel "$stage"
  rm -r "$stage"
  (cd dist && sha256 "$name.tar.gz" pytubular-*.whl >SHA256SUMS)
  say "made $stage.tar.gz, $(echo dist/pytubular-*.whl) and dist/site/"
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
  # The WASM bridge, and the plain twins of the SIMD kernels, under settings that are compiled anyway.
  GOOS=js GOARCH=wasm CGO_ENABLED=0 "$linter/golangci-lint" run ./wasm/...
  GOEXPERIMENT='' "$linter/golangci-lint" run ./internal/kernel/...
}

lint_scripts() {
  (cd site && { [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --silent --ignore-scripts; } && npm run --silent check)
}

# Python runs the manual's examples, and lints the package and the benchmarks' peers.
lint_python() {
  conda_environment python python=3.12 mypy ruff numpy 'onnxruntime=*=*cpu' pandas pandas-stubs pytest hatchling pip ipython
  export TUBULAR_PYTHON=$environment/bin/python
  "$environment/bin/ruff" check --quiet --no-cache bench python
  "$environment/bin/ruff" format --check --quiet --no-cache bench python
  "$environment/bin/mypy" --strict --ignore-missing-imports --cache-dir "$cache/mypy" bench/peers
  (cd python && "$environment/bin/mypy" --cache-dir "$cache/mypy-package")
}

# The package is tested as users get it: from the wheel, with its own copy of the program.
test_wheel() (
  installed=$(mktemp -d)
  trap 'rm -r "$installed"' EXIT
  "$TUBULAR_PYTHON" -m pip install --quiet --no-deps --no-index --root-user-action ignore --target "$installed" dist/pytubular-*.whl
  unset TUBULAR_PROGRAM TUBULAR_ONNXRUNTIME
  cd "$installed"
  PYTHONPATH=$installed "$TUBULAR_PYTHON" -m pytest --quiet -p no:cacheprovider "$root/python/tests"
)

check() {
  lint_go
  lint_scripts
  if command -v micromamba >/dev/null || [[ -n ${CI:-} ]]; then
    lint_python
    dist
    export TUBULAR_DIST=$root/dist
    test_wheel
  else
    say "micromamba is missing, so Python and the release archive go untested"
  fi
  export TUBULAR_ONNXRUNTIME=${TUBULAR_ONNXRUNTIME:-$root/bin/$library}
  go test -timeout 20m ./...
  # The race detector is slow, so it gets the tests in which requests meet.
  go test -race -timeout 20m -run 'Crowd|Company|Call|Client|Turn|Wait|Begun|Queue|Flood|Stop|Shutdown|Metrics|Midway' ./serve ./models/...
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
  client)
    choose_go
    build_client
    ;;
  test)
    build
    check
    ;;
  bench)
    shift
    build
    if [[ -z ${TUBULAR_PEERS:-} && ${1:-} == gpu ]] && nvidia-smi >/dev/null 2>&1; then
      conda_environment gpu-peers time python=3.12 pytorch-gpu onnx
      export TUBULAR_PEERS=$environment
    elif [[ -z ${TUBULAR_PEERS:-} ]]; then
      conda_environment peers time python=3.12 pytorch-cpu diffusers pot scipy sympy onnx 'onnxruntime=*=*cpu' fastapi uvicorn uvloop httptools orjson
      export TUBULAR_PEERS=$environment
    fi
    go build -o bin/bench ./bench
    ORT_DISABLE_TELEMETRY=1 exec bin/bench "$@"
    ;;
  dist)
    prepare
    dist
    ;;
  version)
    describe
    ;;
  *)
    say "$usage"
    exit 2
    ;;
esac
