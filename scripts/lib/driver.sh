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

# With no driver nothing runs on a card, so any toolkit will do.
driver_allows_cuda_13() {
  local version
  version=$(driver_version)
  ((${version:-580} >= 580))
}
