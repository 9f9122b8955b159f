package dev.weft.examples.raft;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The rules whose breach takes a rarer schedule than the explorations can be trusted to meet. */
class ReplicationTest {
    private static Log logOfTerms(int... terms) {
        var log = new Log();
        for (int term : terms) log.append(new Entry(term, "entry " + (log.lastIndex() + 1)));
        return log;
    }

    @Test
    void anEntryOfAnEarlierTermIsCommittedOnlyThroughOneOfTheLeadersOwn() {
        var leadership = new Leadership(0, 3, logOfTerms(1, 3));
        leadership.accepted(1, 2);
        leadership.accepted(2, 1);
        assertThat(leadership.safeToCommit()).isZero();

        leadership.accepted(2, 2);
        assertThat(leadership.safeToCommit()).isEqualTo(2);
    }

    @Test
    void aLateReplyTakesBackNothing() {
        var leadership = new Leadership(0, 1, logOfTerms(1, 1));
        leadership.accepted(1, 2);
        leadership.accepted(2, 2);

        leadership.accepted(1, 1);
        leadership.refused(2, 1);

        assertThat(leadership.safeToCommit()).isEqualTo(2);
        assertThat(leadership.appendFor(2, 0).entries()).isEmpty();
    }

    @Test
    void onlyAConflictTruncatesALog() {
        var log = logOfTerms(1, 1, 1);
        log.merge(0, logOfTerms(1).after(0));
        assertThat(log.lastIndex()).isEqualTo(3);

        log.merge(1, logOfTerms(1, 2).after(1));
        assertThat(log.after(0)).isEqualTo(logOfTerms(1, 2).after(0));
    }

    @Test
    void aLaterLastTermCountsForMoreThanALongerLog() {
        assertThat(logOfTerms(2).isAheadOf(3, 1)).isTrue();
        assertThat(logOfTerms(1, 1, 1).isAheadOf(1, 2)).isFalse();
    }
}
