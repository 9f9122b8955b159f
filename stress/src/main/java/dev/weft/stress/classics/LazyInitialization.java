package dev.weft.stress.classics;

import static dev.weft.stress.classics.Plain.check;
import static dev.weft.stress.classics.Plain.crowd;
import static dev.weft.stress.classics.Symptom.RACE;
import static dev.weft.stress.classics.Symptom.WRONG_RESULT;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** A value that is made on first use is made twice, or is seen before it is whole. */
final class LazyInitialization {
    private LazyInitialization() {}

    private static final class Settings {
        int port;
    }

    private static final class Holder {
        final AtomicInteger made = new AtomicInteger();
        Settings plain;
        volatile Settings visible;

        Settings make() {
            made.incrementAndGet();
            var settings = new Settings();
            settings.port = 80;
            return settings;
        }

        Settings checkedTwice() {
            if (visible == null) {
                synchronized (this) {
                    if (visible == null) visible = make();
                }
            }
            return visible;
        }
    }

    private static void use(int threads, Holder holder, Supplier<Settings> getter) throws Exception {
        crowd(threads, _ -> check(getter.get().port == 80, "the settings are whole"));
        check(holder.made.get() == 1, "the settings are made once");
    }

    @Bug(RACE)
    static void noLock(boolean fixed) throws Exception {
        var holder = new Holder();
        use(2, holder, () -> {
            synchronized (fixed ? holder : new Object()) {
                if (holder.plain == null) holder.plain = holder.make();
                return holder.plain;
            }
        });
    }

    @Bug(RACE)
    static void checkedTwiceWithoutVolatile(boolean fixed) throws Exception {
        var holder = new Holder();
        use(10, holder, () -> {
            if (fixed) return holder.checkedTwice();
            if (holder.plain == null) {
                synchronized (holder) {
                    if (holder.plain == null) holder.plain = holder.make();
                }
            }
            return holder.plain;
        });
    }

    @Bug(WRONG_RESULT)
    static void noSecondCheck(boolean fixed) throws Exception {
        var holder = new Holder();
        use(100, holder, () -> {
            if (fixed) return holder.checkedTwice();
            if (holder.visible == null) {
                synchronized (holder) {
                    holder.visible = holder.make();
                }
            }
            return holder.visible;
        });
    }

    @Bug(RACE)
    static void publishedBeforeItIsFilled(boolean fixed) throws Exception {
        var shared = new AtomicReference<Settings>();
        crowd(3, _ -> {
            if (shared.get() == null) {
                var mine = new Settings();
                if (fixed) mine.port = 80;
                if (shared.compareAndSet(null, mine) && !fixed) mine.port = 80;
            }
            check(shared.get().port == 80, "the settings are whole");
        });
    }
}
