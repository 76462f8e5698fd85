/** The current exercise or the learner's progress changed. */
export interface CourseEvent {
  event: "course";
}
