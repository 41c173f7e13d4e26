"""The golden model of each architecture, under the same name as in `rtl_gen.arch`."""
