"""Reports. They read records and never measure."""
