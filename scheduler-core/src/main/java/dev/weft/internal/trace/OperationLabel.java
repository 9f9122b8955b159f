package dev.weft.internal.trace;

import java.util.List;

/** The subject of an operation or a wait. Its {@code toString} is the whole phrase, such as {@code send on Chan#3}. */
public interface OperationLabel {
    /** Returns the primitives that the phrase names, as reports call them: none for a sleep, several for a select. */
    List<String> primitives();
}
