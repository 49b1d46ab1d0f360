// RELIC's own headers. They define macros such as BASIC and CHECK, so include this after all
// others.
#pragma once

#include <relic_conf.h>

// It declares C++ functions, and so must not first be seen inside the block below.
#if __has_include(<gmp.h>)
#include <gmp.h>
#endif

extern "C" {
#include <relic.h>
}
