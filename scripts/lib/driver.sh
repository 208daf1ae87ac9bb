# What the installed NVIDIA driver can run.
# shellcheck shell=bash

# Prints the driver's major version, such as 580, or nothing if there is no driver.
driver_version() {
  local text=${GTUNE_DRIVER_VERSION:-}
  if [[ -z $text && -r /proc/driver/nvidia/version ]]; then
    read -r text </proc/driver/nvidia/version
  elif [[ -z $text ]] && have nvidia-smi; then
    # Slower, but WSL has no /proc/driver.
    text=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null) || text=
  fi
  if [[ $text =~ (^|[[:space:]])([0-9]{3,})(\.|$) ]]; then echo "${BASH_REMATCH[2]}"; fi
}

# CUDA 13 dropped the GPUs before compute capability 7.5.
has_old_gpu() {
  have nvidia-smi && nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    awk '/^[0-9]/ && $1 < 7.5 { found = 1 } END { exit !found }'
}

# With no driver nothing runs on a GPU, so any toolkit will do.
machine_allows_cuda_13() {
  local version
  version=$(driver_version)
  ((${version:-580} >= 580)) && ! has_old_gpu
}
