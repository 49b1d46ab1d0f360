# RELIC=PREFIX names an installation. Without it, cargo builds the librelic-sys crate.
export RELIC
$(OBJ)/relic/installation.mk: always
	@sh algebra/relic/configure.sh $(@D) $(CXX) -std=c++17 $(CPPFLAGS)
include $(OBJ)/relic/installation.mk

BACKEND_SOURCES := $(wildcard algebra/relic/*.cpp)
BACKEND_CPPFLAGS := -I$(OBJ) $(RELIC_CPPFLAGS)
BACKEND_LIBS := $(RELIC_LIBS)
