package dev.weft.examples.raft;

import java.util.ArrayList;
import java.util.List;

/** A node's entries, numbered from 1. Index 0 stands for the empty prefix, which every log has, with term 0. */
final class Log {
    private final List<Entry> entries = new ArrayList<>();

    int lastIndex() {
        return entries.size();
    }

    int lastTerm() {
        return termAt(lastIndex());
    }

    Entry at(int index) {
        return entries.get(index - 1);
    }

    int termAt(int index) {
        return index == 0 ? 0 : at(index).term();
    }

    boolean has(int index, int term) {
        return index <= lastIndex() && termAt(index) == term;
    }

    /** Returns the index of the command, or 0. */
    int indexOf(String command) {
        int index = lastIndex();
        while (index > 0 && !at(index).command().equals(command)) index--;
        return index;
    }

    /** Returns a copy of the entries that follow the index. */
    List<Entry> after(int index) {
        return List.copyOf(entries.subList(index, entries.size()));
    }

    /** Compares with a log that ends as given: the later last term wins, and then the greater length. */
    boolean isAheadOf(int lastIndex, int lastTerm) {
        return lastTerm() == lastTerm ? lastIndex() > lastIndex : lastTerm() > lastTerm;
    }

    void append(Entry entry) {
        entries.add(entry);
    }

    /** Takes over a leader's entries. Only a conflict truncates: a late message must not undo a newer one. */
    void merge(int previousIndex, List<Entry> leaders) {
        int index = previousIndex;
        for (Entry entry : leaders) {
            index++;
            if (has(index, entry.term())) continue;
            entries.subList(index - 1, entries.size()).clear();
            entries.add(entry);
        }
    }
}
