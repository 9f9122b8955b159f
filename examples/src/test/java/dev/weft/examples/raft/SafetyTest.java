package dev.weft.examples.raft;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The explorations prove nothing unless each check can fail. */
class SafetyTest {
    private static final Entry A = new Entry(1, "a");
    private static final Entry B = new Entry(1, "b");
    private static final Entry C = new Entry(2, "c");

    private final Safety safety = new Safety(_ -> {});

    @Test
    void twoLeadersOfOneTermBreakElectionSafety() {
        safety.elected(0, 1, List.of());
        safety.elected(1, 2, List.of());

        assertThatThrownBy(() -> safety.elected(3, 1, List.of()))
                .hasMessage("election safety is broken: nodes 0 and 3 both lead term 1");
    }

    @Test
    void logsThatShareAnEntryButNotItsPastBreakLogMatching() {
        safety.logChanged(0, List.of(A, C));
        safety.logChanged(1, List.of(A, B));

        assertThatThrownBy(() -> safety.logChanged(2, List.of(new Entry(2, "other"), C)))
                .hasMessage("log matching is broken: node 2 has [other@2, c@2] where another had [a@1, c@2]");
    }

    @Test
    void aLeaderElectedWithoutACommittedEntryBreaksLeaderCompleteness() {
        safety.applied(0, 1, 1, A);
        safety.elected(1, 2, List.of(A));

        assertThatThrownBy(() -> safety.elected(2, 3, List.of(C)))
                .hasMessage("leader completeness is broken: node 2 leads term 3 without the committed a@1");
    }

    @Test
    void aCommitBehindALaterLeadersBackBreaksLeaderCompleteness() {
        safety.elected(1, 2, List.of());

        assertThatThrownBy(() -> safety.applied(0, 1, 1, A)).hasMessageStartingWith("leader completeness is broken");
    }

    @Test
    void differentEntriesAtOneIndexBreakStateMachineSafety() {
        safety.applied(0, 1, 1, A);
        safety.applied(1, 1, 1, A);

        assertThatThrownBy(() -> safety.applied(2, 2, 1, C))
                .hasMessage("state machine safety is broken: node 2 applies c@2 in place of a@1");
    }

    @Test
    void aSkippedEntryBreaksStateMachineSafety() {
        assertThatThrownBy(() -> safety.applied(0, 1, 2, B))
                .hasMessage("state machine safety is broken: node 0 applies entry 2 out of turn");
    }
}
