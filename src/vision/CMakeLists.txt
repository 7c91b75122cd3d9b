tarsus_add_module(vision USES core)
