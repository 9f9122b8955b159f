package dev.weft.bench.programs;

/** One library's form of the workloads. */
interface Programs {
    /** Values stay within Integer's cache, so that boxing allocates nothing. */
    int TOKEN_MASK = 127;

    /** Runs a batch of the cell's workload each time that the session asks for one. */
    void serve(Cell cell, Session session) throws Exception;
}
