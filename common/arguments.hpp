#pragma once

#include <unistd.h>

#include "common/spawn.hpp"
