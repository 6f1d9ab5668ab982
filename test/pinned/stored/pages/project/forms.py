class SignupForm(FlaskForm):
    handle = StringField('Handle', validators=[DataRequired()])
    age = IntegerField('Age')

    def validate_handle(self, field):
        raise ValidationError('That handle is taken.')
