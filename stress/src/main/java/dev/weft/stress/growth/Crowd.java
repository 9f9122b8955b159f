package dev.weft.stress.growth;

import dev.weft.Backend;

/** A program whose work should be in proportion to its size. */
record Crowd(String name, Program program) {
    @FunctionalInterface
    interface Program {
        void run(Backend backend, int size) throws Exception;
    }
}
