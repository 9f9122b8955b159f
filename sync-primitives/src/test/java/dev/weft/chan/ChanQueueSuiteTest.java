package dev.weft.chan;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.testing.QueueTestSuiteBuilder;
import com.google.common.collect.testing.TestStringQueueGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import java.util.Collections;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Guava testlib's queue suite, which is written for JUnit 3, as dynamic tests. */
@SuppressWarnings("JdkObsolete") // The suite comes as JUnit 3 classes.
class ChanQueueSuiteTest {
    @TestFactory
    Stream<DynamicNode> theViewKeepsTheContractOfAQueue() {
        return Stream.of(suite("buffered", () -> Chan.buffered(100)), suite("unbounded", Chan::unbounded));
    }

    private static DynamicNode suite(String name, Supplier<Chan<String>> channels) {
        TestSuite suite = QueueTestSuiteBuilder.using(new TestStringQueueGenerator() {
                    @Override
                    protected Queue<String> create(String[] elements) {
                        BlockingQueue<String> queue = channels.get().asBlockingQueue();
                        // The elements come to lie across the end of the bounded ring.
                        for (int i = 0; i < 99; i++) {
                            queue.add("passing");
                            queue.remove();
                        }
                        Collections.addAll(queue, elements);
                        return queue;
                    }
                })
                .named(name)
                .withFeatures(CollectionFeature.GENERAL_PURPOSE, CollectionFeature.KNOWN_ORDER, CollectionSize.ANY)
                .createTestSuite();
        assertThat(suite.countTestCases()).isGreaterThan(200);
        return toDynamic(suite);
    }

    private static DynamicNode toDynamic(Object test) {
        if (test instanceof TestSuite suite) {
            return DynamicContainer.dynamicContainer(
                    suite.getName(), Collections.list(suite.tests()).stream().map(ChanQueueSuiteTest::toDynamic));
        }
        var leaf = (TestCase) test;
        return DynamicTest.dynamicTest(leaf.getName(), leaf::runBare);
    }
}
