# Installs what is missing: the system's packages through apt, and wheels into .deps/.
# shellcheck shell=bash
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
source "$root/scripts/lib/driver.sh"
source "$root/scripts/lib/packages.sh"

missing_packages() {
  local installed package
  installed=$(dpkg-query --show --showformat='${db:Status-Status}:${Package} ' "$@" 2>/dev/null) || true
  for package in "$@"; do
    [[ " $installed" == *" installed:$package "* ]] || echo "$package"
  done
}

install_packages() {
  # On other systems the user installs them, and CMake names any that are absent.
  if ! have apt-get; then return; fi
  local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  mapfile -t missing < <(missing_packages "$@")
  if ((${#missing[@]} == 0)); then return; fi

  local advice="As root, run: apt-get update && apt-get install ${missing[*]}"
  say "installing with apt: ${missing[*]}"
  if ((EUID != 0)); then
    if ! have sudo || ! sudo true; then die "that needs root, and sudo is absent or refused. $advice"; fi
    apt=(sudo "${apt[@]}")
  fi
  # One unreachable source fails the update, though the others may hold all that is needed.
  "${apt[@]}" update || say "apt could not update all its lists; trying those it has"
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null || die "apt failed. $advice"
}

# pip_install FOLDER ARGUMENT... leaves the system's Python untouched.
pip_install() {
  local python=python3
  if ! python3 -m pip --version &>/dev/null; then
    install_packages "${pip_packages[@]}"
    python=/usr/bin/python3
  fi
  PIP_ROOT_USER_ACTION=ignore "$python" -m pip install --quiet --disable-pip-version-check --no-user \
    --no-compile --only-binary :all: --target "$@" ||
    die "pip failed. Check that $python has pip and can reach its package index."
}

# install_cuda_wheels FOLDER WHEEL... merges NVIDIA's wheels into the layout of an ordinary toolkit.
install_cuda_wheels() {
  local toolkit=$1 staging=$deps_dir/staging missing=() wheel part
  for wheel in "${@:2}"; do
    [[ -e $toolkit/installed/$wheel ]] || missing+=("$wheel")
  done
  if ((${#missing[@]} == 0)); then return; fi

  say "installing NVIDIA's wheels into $toolkit: ${missing[*]}"
  rm -rf "$staging"
  pip_install "$staging" --no-deps "${missing[@]}"
  mkdir -p "$toolkit/installed"
  # CUDA 13's wheels share one folder; CUDA 12's have one each.
  for part in "$staging"/nvidia/*/; do cp --archive --link --force "$part." "$toolkit"; done
  ln -sfn lib "$toolkit/lib64" # nvcc links from lib64
  rm -rf "$staging"
  # Marked last, so that an interrupted installation is done again.
  for wheel in "${missing[@]}"; do touch "$toolkit/installed/$wheel"; done
}

# install_cuda [with-nvcc] does nothing if the system has a toolkit that the driver can run.
install_cuda() {
  local answer
  if answer=$("$root/scripts/find-cuda" 2>&1); then
    [[ $answer == "CUDA_ROOT=$(realpath -m "$deps_dir")/"* ]] || return 0
  elif [[ -n ${CUDAToolkit_ROOT:-} ]]; then
    die "$answer. Correct CUDAToolkit_ROOT, or unset it to let this script install a toolkit."
  else
    say "$answer"
  fi

  local version=13 wheels=("${cuda_13_wheels[@]}") fft=("${cuda_13_fft_wheels[@]}")
  if [[ $answer == *CUDA_VERSION=12* ]] || ! machine_allows_cuda_13; then
    version=12 wheels=("${cuda_12_wheels[@]}") fft=("${cuda_12_fft_wheels[@]}")
  elif [[ ${1:-} == with-nvcc ]]; then
    wheels+=("${cuda_13_nvcc_wheels[@]}")
  fi
  # cuFFT is a large download, and only a GPU uses it.
  if [[ -n $(driver_version) ]]; then wheels+=("${fft[@]}"); fi
  install_cuda_wheels "$deps_dir/cuda-$version" "${wheels[@]}"
}
