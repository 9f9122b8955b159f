package dev.weft.internal.task;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A scheduler's live tasks, oldest first, linked through the tasks themselves. */
public final class TaskList {
    // One writer at a time: the carrier, or the holder of the dispatcher's lock.
    // A removed task points to itself, so that it keeps no other alive and a racing reader can tell.
    private @Nullable TaskState oldest;
    private @Nullable TaskState youngest;
    private int size;
    private long ended;
    private long highestId;

    public int size() {
        return size;
    }

    /** Returns how many tasks have ended, which is how shutdown sees progress. */
    public long ended() {
        return ended;
    }

    public @Nullable TaskState oldest() {
        return oldest;
    }

    public @Nullable TaskState youngest() {
        return youngest;
    }

    public void add(TaskState task) {
        highestId = Math.max(highestId, task.id());
        TaskState last = youngest;
        task.older = last;
        if (last == null) oldest = task;
        else last.younger = task;
        youngest = task;
        size++;
    }

    public void remove(TaskState task) {
        TaskState before = task.older;
        TaskState after = task.younger;
        if (before == null) oldest = after;
        else before.younger = after;
        if (after == null) youngest = before;
        else after.older = before;
        task.older = null;
        task.younger = task;
        size--;
        ended++;
    }

    /** Copies the list. While the writer is at work, the copy still has every task that lived throughout the call. */
    public List<TaskState> copy() {
        var tasks = new ArrayList<TaskState>(Math.max(size, 0));
        // Chasing the tasks that are added meanwhile might never end, and would slow the writer many times over.
        long highestAtFirst = highestId;
        VarHandle.loadLoadFence();
        for (TaskState next = oldest; next != null && next.id() <= highestAtFirst; ) {
            tasks.add(next);
            next = next.younger;
            while (!tasks.isEmpty() && next == tasks.getLast()) {
                tasks.removeLast();
                next = tasks.isEmpty() ? oldest : tasks.getLast().younger;
            }
        }
        return tasks;
    }
}
