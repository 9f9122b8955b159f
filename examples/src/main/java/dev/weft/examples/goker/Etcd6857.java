package dev.weft.examples.goker;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.select;

import dev.weft.chan.Chan;
import dev.weft.chan.Signal;

/** A status request that loses the race with a stop request is never received. */
final class Etcd6857 extends Kernel {
    private final Chan<Chan<String>> status = Chan.<Chan<String>>unbuffered().named("status");
    private final Chan<String> stop = Chan.<String>unbuffered().named("stop");
    private final Signal done = new Signal().named("done");

    @Override
    void main() {
        go("node", this::serve);
        go("asker", this::ask);
        go("stopper", this::stopNode);
    }

    private void serve() {
        var request = status.receiving();
        while (select(request, stop.receiving()) == 0) request.value().send("healthy");
        done.fire();
    }

    private void ask() {
        var reply = Chan.<String>unbuffered().named("reply");
        if (fixed) {
            if (select(status.sending(reply), done.awaiting()) != 0) return;
        } else {
            status.send(reply);
        }
        reply.receive();
    }

    private void stopNode() {
        if (select(stop.sending("stop"), done.awaiting()) == 0) done.await();
    }
}
