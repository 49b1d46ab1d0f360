include algebra/gmp/backend.mk
