package dev.weft.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WaitQueueTest {
    @Test
    void nodesKeepTheirOrderWhereverOthersJoinAndLeave() {
        var random = new Random(11);
        var queue = new WaitQueue(Guard.of("Test"));
        List<WaitNode> nodes = Stream.generate(WaitNode::new).limit(5).toList();
        var expected = new ArrayList<WaitNode>();
        for (int step = 0; step < 2_000; step++) {
            WaitNode node = nodes.get(random.nextInt(nodes.size()));
            if (expected.contains(node) || random.nextInt(4) == 0) {
                assertThat(queue.remove(node)).isEqualTo(expected.remove(node));
            } else if (random.nextBoolean()) {
                queue.add(node);
                expected.addLast(node);
            } else {
                queue.addFirst(node);
                expected.addFirst(node);
            }

            assertThat(contentsOf(queue, nodes.size() + 1)).isEqualTo(expected);
            assertThat(queue.isEmpty()).isEqualTo(expected.isEmpty());
        }
    }

    private static List<WaitNode> contentsOf(WaitQueue queue, int most) {
        var contents = new ArrayList<WaitNode>();
        for (WaitNode node = queue.first(); node != null && contents.size() < most; node = queue.behind(node)) {
            contents.add(node);
        }
        return contents;
    }
}
