package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.scope.Context;

/** A transaction is never rolled back, so the task that watches its context never ends. */
final class Cockroach13197 extends Kernel {
    @Override
    void main() {
        var transaction = Context.background().withCancel();
        go("watcher", transaction::await);
        if (fixed) transaction.cancel();
    }
}
