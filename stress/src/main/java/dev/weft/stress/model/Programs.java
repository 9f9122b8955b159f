package dev.weft.stress.model;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tuple;

/** Generates programs. */
final class Programs {
    private static final int MOST_STEPS = 60;

    private Programs() {}

    static <O> Arbitrary<List<Step<O>>> of(Arbitrary<O> operations) {
        Arbitrary<Patience> patience = Arbitraries.frequency(
                Tuple.of(5, Patience.FOREVER),
                Tuple.of(2, Patience.HOUR),
                Tuple.of(1, Patience.MOMENT),
                Tuple.of(1, Patience.ZERO),
                Tuple.of(1, Patience.TRY));
        Arbitrary<Integer> position = Arbitraries.integers().between(0, 7);
        return Programs.<Step<O>>mix()
                .with(7, Combinators.combine(operations, patience).as(Step.Start<O>::new))
                .with(
                        1,
                        Combinators.combine(position, Arbitraries.of(false, true))
                                .as(Step.Cancel<O>::new))
                .build()
                .list()
                .ofMaxSize(MOST_STEPS)
                .withSizeDistribution(RandomDistribution.uniform());
    }

    static <T> Mix<T> mix() {
        return new Mix<>();
    }

    /** A weighted choice among generators of different subtypes. */
    static final class Mix<T> {
        private final List<Tuple.Tuple2<Integer, Arbitrary<T>>> choices = new ArrayList<>();

        Mix<T> with(int weight, Arbitrary<? extends T> choice) {
            choices.add(Tuple.of(weight, choice.<T>map(value -> value)));
            return this;
        }

        Arbitrary<T> build() {
            return Arbitraries.frequencyOf(choices);
        }
    }
}
