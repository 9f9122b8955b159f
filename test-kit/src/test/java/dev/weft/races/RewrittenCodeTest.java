package dev.weft.races;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.ForkedJvm;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.Member;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Outside an exploration, a rewritten class does what it was compiled to do. */
class RewrittenCodeTest {
    @SuppressWarnings("serial") // the default number is what is being tested
    static class Sample implements Serializable {
        // A bridge in this class would make the pool's thread wait for this initializer.
        static final int EARLY = CompletableFuture.supplyAsync(new AtomicInteger(7)::get)
                .orTimeout(20, TimeUnit.SECONDS)
                .join();

        Sample next;
        long[] numbers;
        double weight;

        Sample(boolean heavy) {
            weight = heavy ? 2 : 1;
            super();
        }

        synchronized int fail(String why) {
            throw new IllegalStateException(why + Thread.holdsLock(this));
        }

        @SuppressWarnings("UnnecessaryStringBuilder") // a branch between "new" and its constructor is the case
        static synchronized Object countDown(int from) {
            while (from > 0) from--;
            synchronized (Sample.class) {
                while (from < 3) from++;
            }
            return new StringBuilder(from > 2 ? "up" : "down");
        }
    }

    static final class Program {
        private Program() {}

        public static void main(String[] args) {
            System.out.println(ObjectStreamClass.lookup(Sample.class).getSerialVersionUID());
            Stream.<Member[]>of(Sample.class.getDeclaredMethods(), Sample.class.getDeclaredFields())
                    .flatMap(Arrays::stream)
                    .map(Member::toString)
                    .sorted()
                    .forEach(System.out::println);
            var sample = new Sample(true);
            System.out.println(Sample.EARLY + " " + Sample.countDown(2) + " " + sample.weight);
            show(() -> sample.next.weight = 1);
            show(() -> sample.numbers[0] = 1);
            show(() -> sample.next.fail("x"));
            show(() -> List.of("by reference ").forEach(sample::fail));

            LongSupplier widened = new AtomicInteger(3)::incrementAndGet;
            ToDoubleFunction<List<Integer>> unboxed = List::getFirst;
            Consumer<String> dropped = new ArrayList<String>()::add;
            Function<Boolean, Sample> made = Sample::new;
            dropped.accept("x");
            System.out.println(
                    widened.getAsLong() + " " + unboxed.applyAsDouble(List.of(5)) + made.apply(false).weight);
            Supplier<Function<List<?>, Integer>> constant = () -> List::size;
            System.out.println(constant.get().equals(constant.get()));
        }

        private static void show(Runnable failing) {
            try {
                failing.run();
            } catch (RuntimeException e) {
                System.out.println(e + " " + Arrays.toString(e.getStackTrace()));
            }
        }
    }

    @Test
    void itsMembersSerialFormMessagesAndStacksAreTheSame() {
        ForkedJvm.Result plain = ForkedJvm.of(Program.class).run();
        assertThat(plain.stdout()).contains("synchronized int", "7 up 2.0", "\"sample.next\" is null", "4 5.01.0");
        assertThat(ForkedJvm.of(Program.class).withAgent().run()).isEqualTo(plain);
    }
}
