package dev.weft.examples.deadlocks;

import dev.weft.Scheduler;
import dev.weft.examples.DeadlockExample;
import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;
import picocli.CommandLine.Command;

/** Locking the payer and then the payee looks like one order, but is two. The cure: order by account number. */
@Command(name = "transfer", description = "Deadlock: two transfers lock the same accounts in opposite orders.")
public final class Transfer extends DeadlockExample {
    private static final class Account {
        final int number;
        final Mutex lock;
        int balance = 1000;

        Account(int number, String name) {
            this.number = number;
            this.lock = new Mutex().named(name);
        }
    }

    @Override
    protected void run(Scheduler.Builder scheduler) {
        scheduler.run(() -> {
            var checking = new Account(1, "checking");
            var savings = new Account(2, "savings");
            var timing = new WorstTiming(2);
            var transfers = new WaitGroup().named("transfers");

            transfers.go("rent", () -> transfer(checking, savings, 700, timing));
            transfers.go("refund", () -> transfer(savings, checking, 50, timing));
            transfers.await();
            System.out.println("checking " + checking.balance + ", savings " + savings.balance);
        });
    }

    private void transfer(Account from, Account to, int amount, WorstTiming timing) {
        boolean swap = fixed && to.number < from.number;
        Account first = swap ? to : from;
        Account second = swap ? from : to;
        try (var _ = timing.holdFirst(first.lock);
                var _ = second.lock.hold()) {
            from.balance -= amount;
            to.balance += amount;
        }
    }
}
