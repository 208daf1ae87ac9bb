"""The files of an exported package that are the same for every kernel. Export replaces this one."""
