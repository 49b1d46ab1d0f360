# make BACKEND=openssl|gmp|relic|count [SCHEMES="rsa ecdsa"] [OUT=folder]
# Builds OUT/bench. SCHEMES names files in schemes/. wattbench.h is found through CPATH.
BACKEND ?= openssl
SCHEMES ?= $(basename $(notdir $(wildcard schemes/*.cpp)))
OUT ?= .
OBJ ?= $(OUT)/obj
CXXFLAGS ?= -O2

.DEFAULT_GOAL := $(OUT)/bench
.DELETE_ON_ERROR:
include algebra/$(BACKEND)/backend.mk

ALGEBRA := $(patsubst %.cpp,$(OBJ)/%.o,$(wildcard algebra/common/*.cpp) $(BACKEND_SOURCES))
BENCH := $(patsubst %.cpp,$(OBJ)/$(BACKEND)/%.o,$(wildcard driver/*.cpp) $(SCHEMES:%=schemes/%.cpp))
COMPILE = $(CXX) -std=c++17 -Wall -Wextra -I. -DBACKEND_NAMESPACE=$(BACKEND) \
	-DBACKEND_HEADER='"algebra/$(BACKEND)/backend.hpp"' $(BACKEND_CPPFLAGS) $(CPPFLAGS) $(CXXFLAGS)
LIBS = $(LDFLAGS) $(BACKEND_LIBS) $(LDLIBS) -pthread

$(OUT)/bench: $(BENCH) $(ALGEBRA) always
	@mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) -o $@.new $(BENCH) $(ALGEBRA) $(LIBS)
	mv $@.new $@

# Linked every time, since BACKEND or SCHEMES may have changed, and renamed into place,
# since the last one may be running.
.PHONY: always

# make program MAIN=/path/name.cpp builds OUT/name on the algebra alone.
ifdef MAIN
PROGRAM := $(OUT)/$(basename $(notdir $(MAIN)))
.PHONY: program
program: $(PROGRAM)
$(PROGRAM): $(MAIN) $(ALGEBRA)
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -MF $@.d -o $@ $(MAIN) $(ALGEBRA) $(LIBS)
-include $(PROGRAM).d
endif

# What lies in algebra/ does not depend on BACKEND, so back ends can share one OBJ.
$(OBJ)/algebra/%.o: algebra/%.cpp
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(OBJ)/$(BACKEND)/%.o: %.cpp
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

-include $(ALGEBRA:.o=.d) $(BENCH:.o=.d)
