"""Background work: a job, the queue that all visitors share, and the panel that shows one."""
