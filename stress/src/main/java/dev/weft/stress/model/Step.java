package dev.weft.stress.model;

/** One line of a program. */
sealed interface Step<O> {
    /** An idle task calls an operation, and may stay parked in it. */
    record Start<O>(O operation, Patience patience) implements Step<O> {
        @Override
        public String toString() {
            return operation + " " + patience;
        }
    }

    /**
     * Cancels a parked call, if there is one.
     *
     * @param position among the parked calls, oldest first, modulo their number
     * @param wholeTask whether to cancel the task, or only the context that it runs the call under
     */
    record Cancel<O>(int position, boolean wholeTask) implements Step<O> {}
}
