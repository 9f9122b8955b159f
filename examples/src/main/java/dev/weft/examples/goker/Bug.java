package dev.weft.examples.goker;

import java.util.List;
import java.util.function.Supplier;

/** One entry of the suite. Its name and kind are GoBench's. */
record Bug(String name, Kind kind, Supplier<Kernel> kernel) {
    static final List<Bug> ALL = List.of(
            new Bug("cockroach#584", Kind.DOUBLE_LOCKING, Cockroach584::new),
            new Bug("cockroach#1462", Kind.CHANNEL_AND_WAIT_GROUP, Cockroach1462::new),
            new Bug("cockroach#3710", Kind.NESTED_READ, Cockroach3710::new),
            new Bug("cockroach#7504", Kind.LOCK_ORDER, Cockroach7504::new),
            new Bug("cockroach#10214", Kind.LOCK_ORDER, Cockroach10214::new),
            new Bug("cockroach#13197", Kind.CHANNEL_AND_CONTEXT, Cockroach13197::new),
            new Bug("cockroach#16167", Kind.NESTED_READ, Cockroach16167::new),
            new Bug("cockroach#24808", Kind.CHANNEL, Cockroach24808::new),
            new Bug("cockroach#35073", Kind.CHANNEL, Cockroach35073::new),
            new Bug("etcd#5509", Kind.DOUBLE_LOCKING, Etcd5509::new),
            new Bug("etcd#6857", Kind.CHANNEL, Etcd6857::new),
            new Bug("etcd#7443", Kind.CHANNEL_AND_LOCK, Etcd7443::new),
            new Bug("etcd#7902", Kind.CHANNEL_AND_LOCK, Etcd7902::new),
            new Bug("grpc#660", Kind.CHANNEL, Grpc660::new),
            new Bug("grpc#862", Kind.CHANNEL_AND_CONTEXT, Grpc862::new),
            new Bug("grpc#1353", Kind.CHANNEL_AND_LOCK, Grpc1353::new),
            new Bug("grpc#1460", Kind.CHANNEL_AND_LOCK, Grpc1460::new),
            new Bug("hugo#3251", Kind.LOCK_ORDER, Hugo3251::new),
            new Bug("istio#16224", Kind.CHANNEL_AND_LOCK, Istio16224::new),
            new Bug("istio#18454", Kind.CHANNEL_AND_CONTEXT, Istio18454::new),
            new Bug("kubernetes#5316", Kind.CHANNEL, Kubernetes5316::new),
            new Bug("kubernetes#10182", Kind.CHANNEL_AND_LOCK, Kubernetes10182::new),
            new Bug("kubernetes#13135", Kind.LOCK_ORDER, Kubernetes13135::new),
            new Bug("kubernetes#26980", Kind.CHANNEL_AND_LOCK, Kubernetes26980::new),
            new Bug("kubernetes#38669", Kind.CHANNEL, Kubernetes38669::new),
            new Bug("kubernetes#62464", Kind.NESTED_READ, Kubernetes62464::new),
            new Bug("moby#4395", Kind.CHANNEL, Moby4395::new),
            new Bug("moby#7559", Kind.DOUBLE_LOCKING, Moby7559::new),
            new Bug("moby#21233", Kind.CHANNEL, Moby21233::new),
            new Bug("moby#27782", Kind.CHANNEL_AND_COND, Moby27782::new),
            new Bug("moby#29733", Kind.COND, Moby29733::new),
            new Bug("moby#33293", Kind.CHANNEL, Moby33293::new),
            new Bug("moby#36114", Kind.DOUBLE_LOCKING, Moby36114::new),
            new Bug("syncthing#4829", Kind.DOUBLE_LOCKING, Syncthing4829::new));

    void runBroken() {
        kernel.get().main();
    }

    void runFixed() {
        Kernel twin = kernel.get();
        twin.fixed = true;
        twin.main();
    }

    @Override
    public String toString() {
        return name;
    }
}
